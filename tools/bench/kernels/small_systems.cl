// Each work-item solves its own 6x6 system in private memory, with pivoting.
//! global 65536
//! local 64
//! in float 2752512 -1 1
//! out float 393216
//! tolerance 1e-3
#define N 6
kernel void k(global const float *systems, global float *solutions)
{
    size_t id = get_global_id(0), count = get_global_size(0);
    float m[N][N + 1];
    for (int r = 0; r < N; r++)
        for (int c = 0; c <= N; c++)
            m[r][c] = systems[(r * (N + 1) + c) * count + id] + (c == (r + id) % N ? 8 : 0);
    for (int c = 0; c < N; c++) {
        int pivot = c;
        for (int r = c + 1; r < N; r++)
            if (fabs(m[r][c]) > fabs(m[pivot][c]))
                pivot = r;
        for (int j = c; j <= N; j++) {
            float kept = m[c][j];
            m[c][j] = m[pivot][j];
            m[pivot][j] = kept;
        }
        for (int r = 0; r < N; r++) {
            float factor = r == c ? 0 : m[r][c] / m[c][c];
            for (int j = c; j <= N; j++)
                m[r][j] -= factor * m[c][j];
        }
    }
    for (int r = 0; r < N; r++)
        solutions[r * count + id] = m[r][N] / m[r][r];
}
