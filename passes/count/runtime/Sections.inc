// The data that the run-time code needs on any processor.

	.macro	hotweave_sections page
	// lld puts the functions' counters, which are SHF_LINK_ORDER sections,
	// before this empty piece. So the whole starts and ends on a page boundary.
	.section HOTWEAVE_COUNTER_SECTION,"awR",%nobits
	.balign	\page

	.hidden	__hotweave_targets
	.comm	__hotweave_targets,HOTWEAVE_TARGET_TABLE_BYTES,\page

	// The plugin adds the module's hash.
	.section HOTWEAVE_MODULE_SECTION,"aR",%progbits
	.balign	8
	.quad	__hotweave_targets - .
	.quad	__hotweave_count_call - .

	.section .init_array.0,"aw",%init_array
	.balign	8
	.quad	__hotweave_on_load
	.endm

	.macro	hotweave_function name
	.section .text.\name,"ax",%progbits
	.weak	\name
	.hidden	\name
	.type	\name,%function
	.balign	16
\name:
	.endm
