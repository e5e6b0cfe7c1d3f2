"""How the correlations among cryptocurrencies change over time.

    python cryptocurrencies.py FILE [--out FIGURE]

FILE has a column of dates, and one of closing prices for each coin. It joins the files that Kumar
and Ji (2025) publish in https://github.com/yifei99/SAL-Cryptopulse under dataset.
"""

import graphmetry as gm
import matplotlib.pyplot as plt
import pandas as pd
from arguments import parse

file, out = parse(__doc__, "cryptocurrencies.png")
prices = pd.read_csv(file, index_col=0, parse_dates=True)
# Coins that are missing for long would come and go as nodes.
prices = prices.loc[:, prices.isna().mean() < 0.01]
months = gm.correlation_networks(prices, window=30, series="log_changes")
years = {"year": [day.year + day.day_of_year / 366 for day in months.names]}

trend = gm.GraphRegression().fit(years, months)
modes = gm.GeodesicPCA(n_components=1).fit(months)
print(f"Time explains {trend.r2_:.0%} of the variation among {len(months)} networks.")
print(f"The first component leaves {modes.residual_ratio_[0]:.0%} of it.")

figure, axes = plt.subplot_mosaic("ABC;DDE", figsize=(12, 7.5), layout="constrained")
gm.plot.walk(trend, years, axes=[axes[name] for name in "ABC"])
axes["D"].plot(months.names, modes.scores_[:, 0], "o-")
axes["D"].tick_params("x", rotation=30)
axes["D"].set_title("The first component: how much all coins move together")
gm.plot.roles(gm.role_table(trend), ax=axes["E"]).set_title("Which coin takes which slot")
figure.savefig(out)
