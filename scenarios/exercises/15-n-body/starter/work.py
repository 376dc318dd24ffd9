def gravity(acceleration, bodies, scratch):
    n = len(bodies)
    for i in range(n):
        acceleration[i, :] = 0.0
        for j in range(n):
            if i != j:
                dx = bodies[j, 0] - bodies[i, 0]
                dy = bodies[j, 1] - bodies[i, 1]
                dz = bodies[j, 2] - bodies[i, 2]
                pull = bodies[j, 3] / (dx * dx + dy * dy + dz * dz + 0.001) ** 1.5
                acceleration[i, 0] += pull * dx
                acceleration[i, 1] += pull * dy
                acceleration[i, 2] += pull * dz
