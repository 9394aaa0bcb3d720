core/rta_abi_pkg.sv
lib/rta_arbiter.sv
lib/rta_delay.sv
lib/rta_fifo.sv
lib/rta_lutram.sv
lib/rta_ram.sv
lib/rta_skid.sv
