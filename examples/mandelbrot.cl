/* A spiral of the Mandelbrot set, lit like a relief. Apart from the kernel this is also C, so the host can check it. */
#ifdef __OPENCL_C_VERSION__
/* The iteration is chaotic, so the device must round exactly as the host does. */
#pragma OPENCL FP_CONTRACT OFF
#endif

enum { WIDTH = 1600, HEIGHT = 1000, SAMPLES = 2, MOST_STEPS = 1500 };

struct color {
    float red, green, blue;
};

static struct color color_at(double real, double imaginary)
{
    /* The orbit z, and its derivative d. */
    double zr = 0, zi = 0, dr = 0, di = 0;
    int step = 0;
    for (; step < MOST_STEPS && zr * zr + zi * zi < 1e6; step++) {
        double next_dr = 2 * (zr * dr - zi * di) + 1, next_zr = zr * zr - zi * zi + real;
        di = 2 * (zr * di + zi * dr);
        zi = 2 * zr * zi + imaginary;
        dr = next_dr;
        zr = next_zr;
    }
    if (step == MOST_STEPS)
        return (struct color){0, 0, 0};

    /* z / d points away from the set, like the normal of a slope. The light comes from the upper left. */
    double nr = zr * dr + zi * di, ni = zi * dr - zr * di;
    float light = 0.62F + 0.38F * (float)((0.6 * -nr + 0.8 * ni) / sqrt(nr * nr + ni * ni));
    float phase = 0.75F * sqrt((float)step - log2(log2((float)(zr * zr + zi * zi))));
    return (struct color){light * (0.55F + 0.45F * cos(phase + 3.0F)), light * (0.55F + 0.45F * cos(phase + 3.6F)),
                          light * (0.55F + 0.45F * cos(phase + 4.2F))};
}

/* Red is the lowest byte. */
static unsigned pixel_at(int x, int y)
{
    const double center_real = -0.74529, center_imaginary = 0.113075, spacing = 0.0042 / (WIDTH * SAMPLES);
    struct color sum = {0, 0, 0};
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        int column = (x - WIDTH / 2) * SAMPLES + i % SAMPLES, row = (y - HEIGHT / 2) * SAMPLES + i / SAMPLES;
        struct color color = color_at(center_real + spacing * column, center_imaginary - spacing * row);
        sum = (struct color){sum.red + color.red, sum.green + color.green, sum.blue + color.blue};
    }
    const float scale = 255.0F / (SAMPLES * SAMPLES);
    return (unsigned)(scale * sum.red) | (unsigned)(scale * sum.green) << 8 | (unsigned)(scale * sum.blue) << 16 |
           0xFFU << 24;
}

#ifdef __OPENCL_C_VERSION__
kernel void draw(global unsigned *picture)
{
    int x = get_global_id(0), y = get_global_id(1);
    picture[y * WIDTH + x] = pixel_at(x, y);
}
#endif
