include tests/hw/tracer.mk
include tests/hw/datapath.mk
include tests/hw/core.mk
