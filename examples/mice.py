"""Which connections of the brain differ between four genotypes of mice?

    python mice.py FOLDER [--out FIGURE]

FOLDER holds participants.csv, and weights.npz with each mouse's upper triangle as a row. The
connectomes are by Wang et al. (2020), and are published as lists of edges in
https://github.com/graspologic-org/graspologic under graspologic/datasets/mice.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
from arguments import parse

folder, out = parse(__doc__, "mice.png")
mice = gm.read_population(
    folder / "weights.npz", covariates=folder / "participants.csv", log1p=True
)
genotype, sex = mice.covariates["genotype"], mice.covariates["sex"]

# All mice have the same 332 regions, so there is nothing to match.
test = gm.group_test(mice, genotype, nuisance=sex, matcher="identity")
modes = gm.GeodesicPCA(n_components=2, matcher="identity").fit(mice)
print(
    f"The genotypes differ with p = {test.pvalue:.4f}, and explain {test.r2:.0%} of the variation."
)
print(test.significant_edges().head())

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 5), layout="constrained")
gm.plot.scores(modes, genotype, ax=left)
gm.plot.significant_edges(test, ax=right)
figure.savefig(out)
