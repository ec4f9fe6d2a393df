/* Copying, filling and comparing bytes. */
#pragma once
#include <stddef.h>
static void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
    return to;
}
static void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((unsigned char *)to)[i] = byte;
    return to;
}
static int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    int order = 0;
    while (size--) order = a[size] == b[size] ? order : a[size] - b[size];
    return order;
}
