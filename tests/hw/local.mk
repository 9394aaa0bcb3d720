include tests/hw/tracer.mk
include tests/hw/datapath.mk
