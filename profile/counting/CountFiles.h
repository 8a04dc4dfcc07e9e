// What a counting build's run-time code and the recorder agree on. C and
// assembly include this file too, so it holds only macros.
//
// The recorder names a folder in a variable. Each process of a counting build
// maps one file in that folder, called `MODULES.BUILD.SLOT`. The first two
// parts are FNV-1a hashes, of the section of modules and of the build ID, which
// counts as empty if it cannot be found. The file holds the table of call
// targets, and then a copy of the section of counters.

#ifndef HOTWEAVE_PROFILE_COUNTING_COUNTFILES_H
#define HOTWEAVE_PROFILE_COUNTING_COUNTFILES_H

#define HOTWEAVE_COUNTS_VARIABLE "HOTWEAVE_COUNTS"

/// Holds the 64-bit counters, and fills whole pages.
#define HOTWEAVE_COUNTER_SECTION "hotweave_counters"

/// Holds three 64-bit words for each module: the distances from there to the
/// table of call targets and to the code that fills it, and a hash of the
/// module.
#define HOTWEAVE_MODULE_SECTION "hotweave_modules"
#define HOTWEAVE_FNV_BASIS 0xcbf29ce484222325
#define HOTWEAVE_FNV_PRIME 0x100000001b3

/// The routine that adds an indirect call to the table of call targets.
#define HOTWEAVE_COUNT_CALL_SYMBOL "__hotweave_count_call"

/// The table of call targets is a hash table with linear probing. An entry has
/// three fields: a call site and its target, as signed 32-bit distances from
/// the table, and a 64-bit count.
#define HOTWEAVE_TARGET_BITS 18
#define HOTWEAVE_TARGET_ENTRY_BYTES 16
#define HOTWEAVE_TARGET_PROBES 32
#define HOTWEAVE_TARGET_MULTIPLIER 0x9e3779b97f4a7c15
/// The last 64 KiB take the probes that run past the end.
#define HOTWEAVE_TARGET_TABLE_BYTES                                            \
  ((HOTWEAVE_TARGET_ENTRY_BYTES << HOTWEAVE_TARGET_BITS) + 65536)

#endif
