"""The host computes its share of the elements while the card computes the rest."""

import numpy as np
from simphi.workloads.logistic import logistic


def main(host, n=20_000, steps=25_000, host_share=0.15):
    x = np.linspace(0.1, 0.9, n)
    y = np.empty(n)
    # The first kernel starts the card's threads, and the host would be done long before them.
    host.offload(logistic, y[:1], x[:1], 1)
    cut = round(n * (1 - host_share))
    on_card = cut > 0
    host.offload(
        logistic, y[:cut], x[:cut], steps, in_=x[:cut], out=y[:cut], signal="card", if_=on_card
    )
    host.run(logistic, y[cut:], x[cut:], steps)
    host.wait("card", if_=on_card)
    print(f"the mean is {y.mean():.6f}")
    return y.mean()
