// Turns on jemalloc's own option for huge pages. jemalloc reads its options
// from the variable `malloc_conf`, if the program defines one.

[[gnu::visibility("default")]] const char *
    Options asm("malloc_conf") = "thp:always";

char Marker asm("hotweave_huge_heap_jemalloc");
