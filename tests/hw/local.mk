include tests/hw/tracer.mk
