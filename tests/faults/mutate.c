// SPDX-License-Identifier: MIT
/*
 * The quick form of a fuzz run, which needs no libFuzzer: a target gets random
 * bytes, and damaged copies of each file that is named. It aborts on a fault.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 1000
#define MAX_SIZE 16384

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Small numbers are likelier to be legal, and so reach further. */
static uint8_t random_byte(unsigned int *seed)
{
	return (uint8_t)rand_r(seed) >> rand_r(seed) % 8;
}

static void try_mutants(const uint8_t *original, size_t size, unsigned int changes)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		unsigned int seed = round;
		size_t length = round % 8 == 7 ? 1 + rand_r(&seed) % size : size;
		uint8_t *mutant = malloc(length);

		if (!mutant)
			abort();
		memcpy(mutant, original, length);
		for (unsigned int i = round % changes; i; i--)
			mutant[rand_r(&seed) % length] = random_byte(&seed);
		LLVMFuzzerTestOneInput(mutant, length);
		free(mutant);
	}
}

int main(int argc, char **argv)
{
	static uint8_t bytes[MAX_SIZE];

	try_mutants(bytes, 1024, 2 * ROUNDS);
	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "rb");
		size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;

		if (!size || fclose(file)) {
			fprintf(stderr, "%s: missing or empty\n", argv[i]);
			return 1;
		}
		try_mutants(bytes, size, 5);
	}
	return 0;
}
