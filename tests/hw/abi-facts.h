/* SPDX-License-Identifier: MIT */
/* The C half of abi.sh, which calls these macros with the Verilog's figures. */
#include <stdio.h>

#include <rtaccel/dxr.h>

static int facts, failures;

static void expect(const char *name, uint64_t in_c, uint64_t in_verilog)
{
	facts++;
	if (in_c != in_verilog) {
		printf("%s is %ju in C and %ju in Verilog\n", name, (uintmax_t)in_c,
		       (uintmax_t)in_verilog);
		failures++;
	}
}

static uint64_t lowest_bit(const void *record)
{
	const uint8_t *bytes = record;
	uint64_t bit = 0;

	while (!(bytes[bit / 8] >> bit % 8 & 1))
		bit++;
	return bit;
}

static int report(void)
{
	printf("%d facts, %d wrong\n", facts, failures);
	return failures || facts < 100;
}

#define VALUE(name, value) expect(#name, RTA_##name, value)
#define BITS(type, value) expect("the size of " #type, 8 * sizeof(struct rta_##type), value)

/* offsetof() does not take bit-fields, so this sets the field's lowest bit, as integer or float. */
#define OFFSET(type, field, value) \
	expect(#type "." #field, lowest_bit(&(struct rta_##type){ .field = 0x1.000002p0f }), value)
