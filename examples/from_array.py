"""From an array to a forecast, and to the sizes of the reservoirs' synchronous clusters."""

import numpy as np
import rc_ensemble as rc

# Any array with a row for each time will do. This one follows Lorenz's equations.
orbit = [np.ones(3)]
for _ in range(25_000):
    x, y, z = orbit[-1]
    orbit.append(orbit[-1] + 0.01 * np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]))
series = np.array(orbit[1000::5])
past, future = series[:4000], series[4000:]

# The first fit chooses settings that suit the signal, and the ensemble shares them.
nodes, histograms = 300, []
settings = rc.Reservoir(nodes=nodes).fit(past).settings_
for seed in range(5):
    model = rc.Reservoir(settings=settings, seed=seed).fit(past)
    forecast, states = model.forecast(150, return_states=True)
    error = np.abs(forecast - future[:150])[:20].max()
    print(f"Reservoir {seed} is within {error:.2g} of the truth for 20 steps.")
    histograms.append(np.bincount(rc.cluster_sizes(states, threshold=0.98), minlength=nodes + 1))

p = np.sum(histograms, axis=0) / np.sum(histograms)
print("p(s) for s = 1 to 5:", p[1:6].round(3))
print(rc.fit_histograms(histograms, range=(1, 30)).verdict)
