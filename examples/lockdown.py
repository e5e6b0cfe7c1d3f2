"""Travel between Italy's provinces before, during and after the lockdown of spring 2020.

    python lockdown.py FILE [--out FIGURE]

FILE has the columns date, origin, destination and flow. It joins the daily files that Panagopoulos,
Nikolentzos and Vazirgiannis (2021) publish in https://github.com/geopanag/pandemic_tgnn under
data/Italy/graphs; they come from Facebook Data for Good.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import pandas as pd
from arguments import parse

file, out = parse(__doc__, "lockdown.png")
# Those who stay in their province would outweigh all others.
days = gm.read_population(file, loops="drop", log1p=True)
limits = pd.to_datetime(["2020-01-01", "2020-03-09", "2020-05-03", "2020-12-31"])
phase = pd.cut(pd.to_datetime(days.names), limits, labels=["before", "during", "after"])

# As unlabelled graphs, so that provinces may take each other's place in the network.
model = gm.GraphRegression().fit({"phase": phase}, days)
roles = gm.role_table(model, by=phase)
print(f"The phases explain {model.r2_:.0%} of the variation.")
print("These provinces change their roles most:", *roles.change.index[:10], sep="\n  ")

figure, axes = plt.subplot_mosaic("ABC;DEE", figsize=(12, 8.5), layout="constrained")
gm.plot.walk(model, {"phase": phase}, axes=[axes[name] for name in "ABC"])
gm.plot.roles(roles, most=15, ax=axes["D"]).set_title("The usual slot")
daily = gm.role_table(model, by=days.names)
gm.plot.roles(daily, most=15, ax=axes["E"]).set_title("Day by day; grey is the commonest slot")
figure.savefig(out)
