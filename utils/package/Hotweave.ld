/* An input to every link that Hotweave takes part in. It gives the block map, the
   notes and a counting build's tables names that start with `.debug`, which is
   what GNU strip goes by.

   The names do not start with `.debug_`: dwz and debugedit refuse a file with
   such a section that they do not know. lld applies OVERWRITE_SECTIONS before
   the link's own script, and changes nothing else. */
OVERWRITE_SECTIONS {
  .debug.hotweave_map 0 : { *(.llvm_bb_addr_map) }
  .debug.hotweave 0 : { *(.hotweave) }
  .debug.hotweave_counts 0 : { *(.hotweave_counts) }
}
