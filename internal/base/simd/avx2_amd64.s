//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Throughout: SI reads, DI writes, R8 is the table of shuffles, AX is a mask,
// and BX is the part of it for the next eight bytes. VPSHUFB serves both to
// move bytes and to look them up, by their low four bits, in a table of sixteen.

// FILL sets each byte of a register to c.
#define FILL(c, X, Y) \
	MOVL         $(c), AX; \
	VMOVD        AX, X;    \
	VPBROADCASTB X, Y

// TABLE sets each half of a register to sixteen bytes, given as two little-endian words.
#define TABLE(first, second, X, Y) \
	MOVQ        $(first), AX;  \
	VMOVQ       AX, X;         \
	MOVQ        $(second), AX; \
	VPINSRQ     $1, AX, X, X;  \
	VINSERTI128 $1, X, Y, Y

// GATHER writes the marked ones of the eight low bytes of X, and some junk after them.
#define GATHER(X) \
	MOVBLZX AL, BX;         \
	SHRQ    $8, AX;         \
	VMOVQ   (R8)(BX*8), X7; \
	VPSHUFB X7, X, X7;      \
	VMOVQ   X7, (DI);       \
	POPCNTL BX, BX;         \
	ADDQ    BX, DI

// SPREAD writes the eight low bytes of X, the marked ones behind the ninth, and some junk after them.
#define SPREAD(X) \
	MOVBLZX AL, BX;            \
	SHRL    $8, AX;            \
	ADDL    BX, BX;            \
	VPSHUFB (R8)(BX*8), X, X7; \
	VMOVDQU X7, (DI);          \
	POPCNTL BX, BX;            \
	LEAQ    8(DI)(BX*1), DI

// CLASSIFY replaces each byte of Y by the bits of its classes.
#define CLASSIFY(Y) \
	VPSRLW  $4, Y, Y2;   \
	VPAND   Y10, Y, Y;   \
	VPAND   Y10, Y2, Y2; \
	VPSHUFB Y, Y8, Y;    \
	VPSHUFB Y2, Y9, Y2;  \
	VPAND   Y2, Y, Y

// MASK stores the top bits of Y0 and Y1, and moves the next ones up.
#define MASK(class) \
	VPMOVMSKB Y0, AX;              \
	VPMOVMSKB Y1, BX;              \
	MOVL      AX, (8*class)(DI);   \
	MOVL      BX, (8*class+4)(DI); \
	VPADDB    Y0, Y0, Y0;          \
	VPADDB    Y1, Y1, Y1

// func markAVX2(c *Classes, masks []Masks, text []byte)
TEXT ·markAVX2(SB), NOSPLIT, $0-56
	MOVQ           c+0(FP), AX
	MOVQ           masks_base+8(FP), DI
	MOVQ           masks_len+16(FP), CX
	MOVQ           text_base+32(FP), SI
	VBROADCASTI128 Classes_low(AX), Y8
	VBROADCASTI128 Classes_high(AX), Y9
	FILL(15, X10, Y10)

block:
	DECQ    CX
	JLT     done
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	CLASSIFY(Y0)
	CLASSIFY(Y1)
	MASK(7); MASK(6); MASK(5); MASK(4); MASK(3); MASK(2); MASK(1); MASK(0)
	ADDQ    $64, SI
	ADDQ    $64, DI
	JMP     block

done:
	VZEROUPPER
	RET

#define KEEP(at) \
	VMOVQ at(SI), X0; \
	GATHER(X0)

// func keepAVX2(dst, text []byte, masks []uint64, gathers *[256][8]byte) int
TEXT ·keepAVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ masks_base+48(FP), DX
	MOVQ masks_len+56(FP), CX
	MOVQ gathers+72(FP), R8

block:
	DECQ CX
	JLT  done
	MOVQ (DX), AX
	KEEP(0); KEEP(8); KEEP(16); KEEP(24); KEEP(32); KEEP(40); KEEP(48); KEEP(56)
	ADDQ $64, SI
	ADDQ $8, DX
	JMP  block

done:
	SUBQ dst_base+0(FP), DI
	MOVQ DI, ret+80(FP)
	RET

// func escapeAVX2(dst, src []byte, spreads *[256][16]byte) (written, read int)
TEXT ·escapeAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	MOVQ spreads+48(FP), R8
	ADDQ DI, DX

	// The five bytes that have a short escape, and what turns each into its letter.
	TABLE(0xffffffffff22ffff, 0xffff0d5cff0a09ff, X8, Y8)
	TABLE(0, 0x00007f0000647d00, X9, Y9)
	FILL(0x1f, X10, Y10)
	FILL(0x5c, X11, Y11)

step:
	LEAQ     64(DI), AX
	CMPQ     AX, DX
	JHI      done
	SUBQ     $32, CX
	JLT      done
	VMOVDQU  (SI), Y0
	VPSHUFB  Y0, Y8, Y1
	VPCMPEQB Y0, Y1, Y1 // to be escaped

	// Stop at any other control code.
	VPMINUB   Y0, Y10, Y2
	VPCMPEQB  Y0, Y2, Y2
	VPANDN    Y2, Y1, Y2
	VPMOVMSKB Y2, AX
	TESTL     AX, AX
	JNE       done

	VPSHUFB      Y0, Y9, Y2
	VPAND        Y1, Y2, Y2
	VPXOR        Y2, Y0, Y0
	VPMOVMSKB    Y1, AX
	VPUNPCKHQDQ  Y11, Y0, Y1
	VPUNPCKLQDQ  Y11, Y0, Y0
	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	SPREAD(X0); SPREAD(X1); SPREAD(X2); SPREAD(X3)
	ADDQ         $32, SI
	JMP          step

done:
	VZEROUPPER
	SUBQ dst_base+0(FP), DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, written+56(FP)
	MOVQ SI, read+64(FP)
	RET

// A backslash is replaced by what its escape stands for, and the letter after it
// is dropped. R9 is 1 if the first byte of a step is such a letter.
//
// func unescapeAVX2(dst, src []byte, gathers *[256][8]byte) (written, read int)
TEXT ·unescapeAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	MOVQ gathers+48(FP), R8
	XORL R9, R9

	// The letters r, t, n and /, and what they stand for.
	TABLE(0xffffff74ff72ffff, 0x2f6effffffffffff, X8, Y8)
	TABLE(0x00000009000d0000, 0x2f0a000000000000, X9, Y9)
	FILL(0x1f, X10, Y10)
	FILL(0x5c, X11, Y11)
	FILL(0x22, X12, Y12)

step:
	SUBQ      $32, CX
	JLE       done
	VMOVDQU   (SI), Y0
	VMOVDQU   1(SI), Y1
	VPCMPEQB  Y0, Y11, Y2 // backslashes
	VPMOVMSKB Y2, DX
	LEAL      (R9)(DX*2), AX // the letters

	// Stop at a control code or a quote that is no letter.
	VPMINUB   Y0, Y10, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPCMPEQB  Y0, Y12, Y4
	VPOR      Y3, Y4, Y3
	VPMOVMSKB Y3, BX
	NOTL      AX
	TESTL     AX, BX
	JNE       done

	// Stop at any other escape, the doubled backslash included.
	VPSHUFB   Y1, Y8, Y3
	VPCMPEQB  Y1, Y3, Y3
	VPCMPEQB  Y1, Y12, Y4
	VPOR      Y3, Y4, Y3
	VPMOVMSKB Y3, BX
	NOTL      BX
	TESTL     DX, BX
	JNE       done

	VPSHUFB      Y1, Y9, Y3
	VPBLENDVB    Y4, Y12, Y3, Y3
	VPBLENDVB    Y2, Y3, Y0, Y0
	VPSRLDQ      $8, Y0, Y1
	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	GATHER(X0); GATHER(X1); GATHER(X2); GATHER(X3)
	SHRL         $31, DX
	MOVL         DX, R9
	ADDQ         $32, SI
	JMP          step

done:
	VZEROUPPER
	ADDQ R9, SI
	SUBQ dst_base+0(FP), DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, written+56(FP)
	MOVQ SI, read+64(FP)
	RET
