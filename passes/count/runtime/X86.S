// The part of a counting build's run-time code that C cannot express.

#include "profile/counting/CountFiles.h"
#include "passes/count/runtime/Sections.inc"

	hotweave_sections 4096

// The C library calls these three through pointers.
	hotweave_function __hotweave_on_load
	endbr64
	jmp	__hotweave_start

	hotweave_function __hotweave_on_file
	endbr64
	jmp	__hotweave_visit_file

	hotweave_function __hotweave_on_fork
	endbr64
	movl	$1, %edi
	jmp	__hotweave_attach

// Counts one indirect call. The caller has pushed the target, which this pops,
// and the return address identifies the site. Only the flags are changed.
	hotweave_function __hotweave_count_call
	.cfi_startproc
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%rcx
	.cfi_adjust_cfa_offset 8
	pushq	%rdx
	.cfi_adjust_cfa_offset 8
	leaq	__hotweave_targets(%rip), %rdx
	movq	32(%rsp), %rax
	subq	%rdx, %rax
	movslq	%eax, %rcx
	cmpq	%rax, %rcx
	jne	.Lhotweave_done			// The target is in another file.
	movl	24(%rsp), %ecx
	subl	%edx, %ecx
	shlq	$32, %rax
	orq	%rcx, %rax			// The key.
	movabsq	$HOTWEAVE_TARGET_MULTIPLIER, %rcx
	imulq	%rax, %rcx
	shrq	$(64 - HOTWEAVE_TARGET_BITS), %rcx
	shlq	$4, %rcx
	addq	%rdx, %rcx			// The first entry to probe.
	cmpq	%rax, (%rcx)
	jne	.Lhotweave_search
.Lhotweave_found:
	incq	8(%rcx)
.Lhotweave_done:
	.cfi_remember_state
	popq	%rdx
	.cfi_def_cfa_offset 24
	popq	%rcx
	.cfi_def_cfa_offset 16
	popq	%rax
	.cfi_def_cfa_offset 8
	retq	$8
	.cfi_restore_state
.Lhotweave_search:
	leaq	(HOTWEAVE_TARGET_PROBES * HOTWEAVE_TARGET_ENTRY_BYTES)(%rcx), %rdx
.Lhotweave_probe:
	cmpq	%rax, (%rcx)
	je	.Lhotweave_found
	cmpq	$0, (%rcx)
	je	.Lhotweave_claim
	addq	$HOTWEAVE_TARGET_ENTRY_BYTES, %rcx
	cmpq	%rdx, %rcx
	jne	.Lhotweave_probe
	jmp	.Lhotweave_done
.Lhotweave_claim:
	movq	%rax, (%rcx)
	jmp	.Lhotweave_found
	.cfi_endproc
	.size	__hotweave_count_call, . - __hotweave_count_call
