include tests/unit/core/local.mk
