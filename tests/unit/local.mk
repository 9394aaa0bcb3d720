include tests/unit/core/local.mk
include tests/unit/cli/local.mk
include tests/unit/scene/local.mk
include tests/unit/accel/local.mk
