# The code that the fuzzers' addresses refer to. The seeds rely on the addresses
# in the comments.
        .globl _start
        .type _start, @function
_start: call work               # 1000
        call *%rax              # 1005
        dec %ecx                # 1007
        jne _start              # 1009
        jmp work                # 100b
        .size _start, . - _start

        .p2align 4
        .type work, @function
work:   test %edi, %edi         # 1010
        je 1f                   # 1012
        inc %eax                # 1014
        ret                     # 1016
1:      js 2f                   # 1017
        jmp *%rax               # 1019
2:      ud2                     # 101b
        .byte 0x06              # 101d: no instruction
        .size work, . - work
