/* Draws the kernels' speed against their operations for each byte, under the machine's limits, as SVG. */
#include "tools/profile/report.h"

#include "tools/text.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 560, HEIGHT = 300, LEFT = 58, RIGHT = WIDTH - 26, TOP = 14, BOTTOM = HEIGHT - 40 };
enum { PLOTTED = 30, LABELLED = 8, LABEL_BYTES = 22, LINE_HEIGHT = 13, CHARACTER_WIDTH = 7 };

struct point {
    double x, y; /* Operations a byte, and a nanosecond. */
    bool is_integer;
    const char *name;
};

struct plot {
    FILE *out;
    double least[2], most[2]; /* Powers of ten. */
    double peak;
};

static double across(const struct plot *plot, double x)
{
    return LEFT + (RIGHT - LEFT) * (log10(x) - plot->least[0]) / (plot->most[0] - plot->least[0]);
}

static double up(const struct plot *plot, double y)
{
    return BOTTOM - (BOTTOM - TOP) * (log10(y) - plot->least[1]) / (plot->most[1] - plot->least[1]);
}

/* A kernel that has next to no arithmetic on reals is placed by its integers. One that has none at all has no place. */
static bool place(const json_t *kernel, struct point *point)
{
    const json_t *counts = json_object_get(kernel, "counts");
    double reals = scl_profile_number(counts, "float_operations"),
           integers = scl_profile_number(counts, "integer_operations");
    double bytes = scl_profile_number(counts, "global_bytes_read") + scl_profile_number(counts, "global_bytes_written");
    bool is_integer = reals * 20 < integers;
    double operations = is_integer ? integers : reals, ns = scl_profile_number(kernel, "ns");
    *point =
        (struct point){operations / fmax(bytes, 1), operations / fmax(ns, 1), is_integer, scl_text_of(kernel, "title")};
    return operations > 0 && bytes > 0 && ns > 0;
}

static void include(struct plot *plot, double x, double y)
{
    const double logarithms[] = {log10(x), log10(y)}, margin = 0.15;
    for (int i = 0; i < 2; i++) {
        plot->least[i] = fmin(plot->least[i], floor(logarithms[i] - margin));
        plot->most[i] = fmax(plot->most[i], ceil(logarithms[i] + margin));
    }
}

static void draw_axes(const struct plot *plot)
{
    for (int power = (int)plot->least[0]; power <= plot->most[0]; power++) {
        double x = across(plot, pow(10, power));
        fprintf(plot->out,
                "<path class=grid d=\"M%.1f %dV%d\"/><text class=dim x=%.1f y=%d text-anchor=middle>%g</text>\n", x,
                TOP, BOTTOM, x, BOTTOM + 15, pow(10, power));
    }
    for (int power = (int)plot->least[1]; power <= plot->most[1]; power++) {
        double y = up(plot, pow(10, power));
        fprintf(plot->out,
                "<path class=grid d=\"M%d %.1fH%d\"/><text class=dim x=%d y=%.1f text-anchor=end>%g</text>\n", LEFT, y,
                RIGHT, LEFT - 5, y + 4, pow(10, power));
    }
    fprintf(
        plot->out,
        "<text x=%d y=%d text-anchor=middle>operations for each byte of global memory</text>\n"
        "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=middle>billions of operations a second</text>\n",
        (LEFT + RIGHT) / 2, HEIGHT - 6, (TOP + BOTTOM) / 2);
}

static void draw_roof(const struct plot *plot, const char *name, double bytes_a_ns)
{
    double first = fmax(pow(10, plot->least[0]), pow(10, plot->least[1]) / bytes_a_ns);
    double x = across(plot, first), y = up(plot, first * bytes_a_ns);
    double ridge = across(plot, plot->peak / bytes_a_ns), top = up(plot, plot->peak);
    fprintf(plot->out,
            "<path class=roof d=\"M%.1f %.1fL%.1f %.1fH%d\"/>"
            "<text class=dim transform=\"translate(%.1f %.1f) rotate(%.1f)\" x=12 y=-5>%s: %.0f GB/s</text>\n",
            x, y, ridge, top, RIGHT, x, y, atan2(top - y, ridge - x) * 180 / M_PI, name, bytes_a_ns);
}

/* A label goes lower while it would cover an earlier one. `labels` has the left end and the height of each. */
static void draw_label(const struct plot *plot, const struct point *point, double labels[][2], size_t index)
{
    char name[LABEL_BYTES + 1];
    int length = (int)strnlen(point->name, LABEL_BYTES);
    while ((point->name[length] & 0xc0) == 0x80)
        length--;
    snprintf(name, sizeof name, "%.*s", length, point->name);
    double x = across(plot, point->x), y = up(plot, point->y) + 4, width = length * CHARACTER_WIDTH;
    bool is_on_left = x + width + 10 > WIDTH;
    labels[index][0] = is_on_left ? x - 8 - width : x + 8;
    for (size_t i = 0; i < index;) {
        bool covers = fabs(labels[i][1] - y) < LINE_HEIGHT && fabs(labels[i][0] - labels[index][0]) < 100;
        y = covers ? labels[i][1] + LINE_HEIGHT + 0.01 : y;
        i = covers ? 0 : i + 1;
    }
    labels[index][1] = y;
    fprintf(plot->out, "<text x=%.1f y=%.1f%s>", is_on_left ? x - 8 : x + 8, y, is_on_left ? " text-anchor=end" : "");
    scl_text_write_markup(plot->out, name);
    fprintf(plot->out, "%s</text>\n", point->name[length] ? "&hellip;" : "");
}

void scl_profile_write_roofline(FILE *out, const json_t *root)
{
    const json_t *kernels = json_object_get(root, "kernels"), *roofs = json_object_get(root, "roofs");
    double cache = scl_profile_number(roofs, "cache_bytes_per_ns"),
           memory = scl_profile_number(roofs, "memory_bytes_per_ns");
    struct plot plot = {out, {-1, INFINITY}, {1, -INFINITY}, scl_profile_number(roofs, "operations_per_ns")};
    if (!roofs) {
        fputs("<p class=dim>No kernel was counted, or the machine's limits could not be timed.</p>\n", out);
        return;
    }
    include(&plot, plot.peak / cache, plot.peak);
    include(&plot, plot.peak / memory, plot.peak / 20);
    struct point points[PLOTTED];
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(kernels) && count < PLOTTED; i++)
        if (place(json_array_get(kernels, i), &points[count])) {
            include(&plot, points[count].x, points[count].y);
            count++;
        }
    fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"A roofline plot of the kernels\">\n", WIDTH, HEIGHT);
    draw_axes(&plot);
    draw_roof(&plot, "cache", cache);
    draw_roof(&plot, "memory", memory);
    fprintf(out, "<text class=dim x=%d y=%.1f text-anchor=end>float: %.0f GFLOP/s</text>\n", RIGHT - 4,
            up(&plot, plot.peak) - 5, plot.peak);
    double labels[LABELLED][2];
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "<circle%s cx=%.1f cy=%.1f r=4><title>", points[i].is_integer ? " class=integer" : "",
                across(&plot, points[i].x), up(&plot, points[i].y));
        scl_text_write_markup(out, points[i].name);
        fprintf(out, ": %.3g billion operations a second, %.3g for each byte</title></circle>\n", points[i].y,
                points[i].x);
        if (i < LABELLED)
            draw_label(&plot, &points[i], labels, i);
    }
    fputs("</svg>\n<p class=dim>The roofs are this machine's. A ring counts integer operations.</p>\n", out);
}
