// Bytes, strings, sorting and searching. Searches run backwards, so that they need no secret exit.
void *$memmove(void *to, const void *from, unsigned long size) {
    %%move(to, from, size);
    return to;
}
void *$memcpy(void *to, const void *from, unsigned long size) { return $memmove(to, from, size); }
void *$memset(void *to, int byte, unsigned long size) {
    %%move(to, (unsigned char)byte, size);
    return to;
}
int $memcmp(const void *left, const void *right, unsigned long size) {
    const unsigned char *a = left, *b = right;
    unsigned char x = 0, y = 0;
    for (long i = %%most(size, a); i-- > 0;)
        if (i < size && a[i] != b[i]) x = a[i], y = b[i];
    return x - y;
}

// A string ends with its array at the latest.
unsigned long $strnlen(const char *text, unsigned long most) {
    long room = %%room(text), length = room;
    for (long i = room; i-- > 0;)
        if (!text[i]) length = i;
    return length < most ? length : most;
}
unsigned long $strlen(const char *text) { return $strnlen(text, -1); }
int $strncmp(const char *left, const char *right, unsigned long most) {
    long a = %%room(left), b = %%room(right), end = a < b ? a + 1 : a > b ? b + 1 : a;
    unsigned char x = 0, y = 0;
    for (long i = %%is_known(most) && most < end ? most : end; i-- > 0;) {
        unsigned char p = i < a ? left[i] : 0, q = i < b ? right[i] : 0;
        if (i < most && (p != q || !p)) x = p, y = q;
    }
    return x - y;
}
int $strcmp(const char *left, const char *right) { return $strncmp(left, right, -1); }
char *$strncpy(char *to, const char *from, unsigned long size) {
    long room = %%room(from), end = %%most(size, to);
    char last = 1;
    for (long i = 0; i < end; i++) {
        last = last && i < room ? from[i] : 0;
        if (i < size) to[i] = last;
    }
    return to;
}
char *$strcpy(char *to, const char *from) {
    long a = %%room(to), b = %%room(from);
    _Bool more = 1;
    for (long i = 0; i < a && i <= b; i++) {
        char own = i < b ? from[i] : 0;
        if (more) to[i] = own;
        more = more && own;
    }
    return to;
}

void $qsort(void *base, unsigned long count, unsigned long size, int (*order)(const void *, const void *)) {
    %%sort(base, count, size, order);
}
// Each step of a binary search would read the whole array, so one pass is cheaper.
void *$bsearch(const void *key, const void *base, unsigned long count, unsigned long size,
               int (*order)(const void *, const void *)) {
    long found = 0;
    _Bool any = 0;
    for (long i = %%most(count * size, base) / size; i-- > 0;)
        if (i < count && !order(key, (char *)base + i * size)) found = i, any = 1;
    return any ? (char *)base + found * size : 0;
}

unsigned short $bswap16(unsigned short x) { return x << 8 | x >> 8; }
unsigned $bswap32(unsigned x) { return (unsigned)$bswap16(x) << 16 | $bswap16(x >> 16); }
unsigned long $bswap64(unsigned long x) { return (unsigned long)$bswap32(x) << 32 | $bswap32(x >> 32); }
long $expect(long value, long likely) { return value; }

int $isdigit(int c) { return c >= '0' && c <= '9'; }
int $isupper(int c) { return c >= 'A' && c <= 'Z'; }
int $islower(int c) { return c >= 'a' && c <= 'z'; }
int $isalpha(int c) { return $islower(c | 32); }
int $isalnum(int c) { return $isalpha(c) || $isdigit(c); }
int $isspace(int c) { return c == ' ' || c >= '\t' && c <= '\r'; }
int $toupper(int c) { return $islower(c) ? c ^ 32 : c; }
int $tolower(int c) { return $isupper(c) ? c ^ 32 : c; }
