// Compiled before any kernel, so that an old compiler gives one error and not hundreds.
#ifdef __clang__
#if __clang_major__ < 10
#error "hushgrid needs Clang 10 or later, or GCC 10 or later; set CXX to a newer compiler"
#endif
#elif __GNUC__ < 10  // GCC 8 parses the kernels, but hangs in its register allocator.
#error "hushgrid needs GCC 10 or later, or Clang 10 or later; set CXX to a newer compiler"
#endif
