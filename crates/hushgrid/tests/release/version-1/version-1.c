// The source of version-1.hgc: every kind of step, type and owner.
struct query {
    char text[5];
    _Bool skip;
};

long mpc_main(struct query INPUT_A, char INPUT_B[5]) {
    unsigned short d[6][6] = {0};
    int OUTPUT_B_same = 0;
    for (int i = 1; i <= 5; i++)
        for (int j = 1; j <= 5; j++) {
            int longer = d[i - 1][j] > d[i][j - 1] ? d[i - 1][j] : d[i][j - 1];
            d[i][j] = INPUT_A.text[i - 1] == INPUT_B[j - 1] ? d[i - 1][j - 1] + 1 : longer;
        }
    for (int i = 0; i < 5; i++) OUTPUT_B_same += INPUT_A.text[i] == INPUT_B[i];
    unsigned char OUTPUT_A_common = d[5][5];
    return INPUT_A.skip ? 0 : -d[5][5];
}
