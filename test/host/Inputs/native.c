// Compiled without LTO and without the plugin.
int native_idle(int n) { return n * 11; }
int native(int n) { return n ^ 5; }
