// The average of a price along a random path, from normal deviates by Box and Muller.
//! global 32768
//! in uint 32768 1 4294967296
//! out float 32768
//! int 32
//! tolerance 1e-3
float uniform(uint *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24f;
}

kernel void k(global const uint *seeds, global float *payoffs, int steps)
{
    uint state = seeds[get_global_id(0)];
    float price = 1, sum = 0;
    for (int i = 0; i < steps; i++) {
        float radius = sqrt(-2 * log(uniform(&state))), cosine, sine = sincos(2 * M_PI_F * uniform(&state), &cosine);
        price *= exp(0.001f + 0.02f * radius * cosine);
        sum += price;
        price *= exp(0.001f + 0.02f * radius * sine);
        sum += price;
    }
    payoffs[get_global_id(0)] = fmax(sum / (2 * steps) - 1, 0);
}
