from simphi import loop


def swing(y, x, steps):
    """Each x[i] is a mass on a stiff spring, released from rest."""
    for i in loop(len(x), parallel=True, simd=True):
        place, speed = x[i], 0.0
        for _ in range(steps):
            speed -= 0.01 * place * (1.0 + place * place)
            place += 0.01 * speed
        y[i] = place
