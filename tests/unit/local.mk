include tests/unit/core/local.mk
include tests/unit/cli/local.mk
