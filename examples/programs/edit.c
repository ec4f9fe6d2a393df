// Edit distance, as in a textbook. The two inner loops become a wavefront.
#ifndef N
#define N 16
#endif

static int min(int a, int b) { return a < b ? a : b; }

int mpc_main(const char INPUT_A_text[N], const char INPUT_B_text[N]) {
    static int d[N + 1][N + 1];
    for (int i = 0; i <= N; i++) d[i][0] = d[0][i] = i;
    for (int i = 1; i <= N; i++) {
        for (int j = 1; j <= N; j++) {
            int cost = INPUT_A_text[i - 1] != INPUT_B_text[j - 1];
            d[i][j] = min(min(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + cost);
        }
    }
    return d[N][N];
}
