// The part of a counting build's run-time code that C cannot express.

#include "profile/counting/CountFiles.h"
#include "passes/count/runtime/Sections.inc"

	hotweave_sections 65536

// The C library calls these three through pointers.
	hotweave_function __hotweave_on_load
	bti	c
	b	__hotweave_start

	hotweave_function __hotweave_on_file
	bti	c
	b	__hotweave_visit_file

	hotweave_function __hotweave_on_fork
	bti	c
	mov	w0, #1
	b	__hotweave_attach

// Counts one indirect call. The target is on top of the stack, and the return
// address identifies the site. Only x16, x17 and the flags are changed.
	hotweave_function __hotweave_count_call
	.cfi_startproc
	bti	c				// A linker's veneer may lead here.
	ldr	x16, [sp]
	stp	x0, x1, [sp, #-16]!
	.cfi_def_cfa_offset 16
	adrp	x17, __hotweave_targets
	sub	x16, x16, x17
	cmp	x16, w16, sxtw
	b.ne	.Lhotweave_done			// The target is in another file.
	sub	w0, w30, w17
	orr	x16, x0, x16, lsl #32		// The key.
	movz	x0, #:abs_g3:HOTWEAVE_TARGET_MULTIPLIER
	movk	x0, #:abs_g2_nc:HOTWEAVE_TARGET_MULTIPLIER
	movk	x0, #:abs_g1_nc:HOTWEAVE_TARGET_MULTIPLIER
	movk	x0, #:abs_g0_nc:HOTWEAVE_TARGET_MULTIPLIER
	mul	x0, x0, x16
	lsr	x0, x0, #(64 - HOTWEAVE_TARGET_BITS)
	add	x17, x17, x0, lsl #4		// The first entry to probe.
	mov	x1, #HOTWEAVE_TARGET_PROBES
.Lhotweave_probe:
	ldr	x0, [x17]
	cmp	x0, x16
	b.eq	.Lhotweave_found
	cbz	x0, .Lhotweave_claim
	add	x17, x17, #HOTWEAVE_TARGET_ENTRY_BYTES
	subs	x1, x1, #1
	b.ne	.Lhotweave_probe
	b	.Lhotweave_done
.Lhotweave_claim:
	str	x16, [x17]
.Lhotweave_found:
	ldr	x0, [x17, #8]
	add	x0, x0, #1
	str	x0, [x17, #8]
.Lhotweave_done:
	ldp	x0, x1, [sp], #16
	.cfi_def_cfa_offset 0
	ret
	.cfi_endproc
	.size	__hotweave_count_call, . - __hotweave_count_call
