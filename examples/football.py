"""Do teams that score more pass differently? The passing networks of the 2018 World Cup.

    python football.py [FOLDER] [--out FIGURE]

FOLDER holds football_ppn.npy and football_scores.npy, which are otherwise downloaded. They were
made from StatsBomb's open data, and are published in https://github.com/geomstats/geomstats under
geomstats/datasets/data/graph_space.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import numpy as np
from arguments import parse

folder, out = parse(__doc__, "football.png", optional=True)
if folder:
    passes, goals = (np.load(folder / f"football_{part}.npy") for part in ("ppn", "scores"))
else:
    population = gm.datasets.load_football()
    passes, goals = population, population.covariates["goals"]
covariates = {"goals": goals}

model = gm.GraphRegression().fit(covariates, passes)
test = gm.covariate_test(covariates, passes)
held_out = gm.cross_validate(model, covariates, passes)
box = gm.ConformalSet(model, alpha=0.1).fit(covariates, passes)
print(f"A goal goes with {model.coef_.sum():.1f} more passes, and R² is {model.r2_:.3f}.")
print(
    f"The permutation test gives p = {test.pvalue:.2f}; R² on held-out teams is {held_out.r2:.3f}."
)

figure, axes = plt.subplot_mosaic("ABC;DDD", figsize=(10, 6.5), layout="constrained")
gm.plot.walk(model, covariates, axes=[axes[name] for name in "ABC"])
gm.plot.band(box, covariates={"goals": [2]}, ax=axes["D"]).set_title("A team that scores twice")
figure.suptitle(f"Predicted passing networks; the effect of goals has p = {test.pvalue:.2f}")
figure.savefig(out)
