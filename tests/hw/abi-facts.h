/* SPDX-License-Identifier: MIT */
/* The C half of abi.sh, which calls these macros with the Verilog's figures. */
#include <stdio.h>
#include <string.h>

#include <rtaccel/dxr.h>

static int facts, failures;

static void expect(const char *name, uint64_t in_c, uint64_t in_verilog)
{
	facts++;
	if (in_c != in_verilog) {
		printf("%s is %ju in C and %ju in Verilog\n", name, (uintmax_t)in_c, (uintmax_t)in_verilog);
		failures++;
	}
}

static int report(void)
{
	printf("%d facts, %d wrong\n", facts, failures);
	return failures || facts < 100;
}

#define VALUE(name, value) expect(#name, RTA_##name, value)
#define BITS(type, value) expect("the size of " #type, 8 * sizeof(struct rta_##type), value)

/* offsetof() does not take bit-fields, so look for the bit that a 1 sets. A float's is bit 23. */
#define OFFSET(type, field, value) \
	do { \
		static struct rta_##type sample; \
		expect(#type "." #field, OFFSET_##field, value); \
	} while (0)
