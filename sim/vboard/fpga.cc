// SPDX-License-Identifier: MIT
// Glue between fpga.h and the class that Verilator makes of rta_vboard.
#include "fpga.h"

#include <memory>

#include "Vrta_vboard.h"

struct fpga {
	VerilatedContext context;
	std::unique_ptr<Vrta_vboard> top;
};

struct fpga *fpga_create(int seed)
{
	auto *fpga = new struct fpga;

	fpga->context.threads(1);
	fpga->context.randReset(2);
	fpga->context.randSeed(seed);
	fpga->top = std::make_unique<Vrta_vboard>(&fpga->context);
	fpga->top->core_clk_i = fpga->top->sdram_clk_i = fpga->top->ft_clk_i = 0;
	fpga->top->locked_i = 0;
	fpga->top->eval();
	return fpga;
}

void fpga_destroy(struct fpga *fpga)
{
	delete fpga;
}

uint32_t fpga_clock_hz(const struct fpga *fpga, enum fpga_clock clock)
{
	return clock == CLOCK_CORE ? fpga->top->core_hz_o : fpga->top->sdram_hz_o;
}

// Nothing acts on a falling edge, so a clock falls when another rises, which saves evaluations.
static void rise(Vrta_vboard &top, CData &clock)
{
	bool was_high = clock;

	top.core_clk_i = top.sdram_clk_i = top.ft_clk_i = 0;
	if (was_high)
		top.eval();
	clock = 1;
	top.eval();
}

static void core_edge(Vrta_vboard &top, struct pins *pins)
{
	top.locked_i = pins->pll_locked;
	top.uart_rxd_i = pins->uart.to_fpga;
	rise(top, top.core_clk_i);
	pins->uart.from_fpga = top.uart_txd_o;
	pins->leds = top.leds_o;
}

static void sdram_edge(Vrta_vboard &top, struct sdram_pins *pins)
{
	top.sdram_dq_i = pins->to_fpga;
	rise(top, top.sdram_clk_i);
	pins->selected = top.sdram_cke_o && !top.sdram_cs_n_o;
	pins->inverted = !top.sdram_clk_o;
	pins->command = top.sdram_ras_n_o << 2 | top.sdram_cas_n_o << 1 | top.sdram_we_n_o;
	pins->bank = top.sdram_ba_o;
	pins->dqm = top.sdram_dqm_o;
	pins->address = top.sdram_a_o;
	pins->fpga_drives = top.sdram_driven_o;
	pins->from_fpga = top.sdram_dq_o;
}

static void fifo_edge(Vrta_vboard &top, struct fifo_pins *pins)
{
	top.ft_rxf_n_i = pins->rxf_n;
	top.ft_txe_n_i = pins->txe_n;
	top.ft_data_i = pins->to_fpga;
	rise(top, top.ft_clk_i);
	pins->oe_n = top.ft_oe_n_o;
	pins->rd_n = top.ft_rd_n_o;
	pins->wr_n = top.ft_wr_n_o;
	pins->siwu_n = top.ft_siwu_n_o;
	pins->fpga_drives = top.ft_driven_o;
	pins->from_fpga = top.ft_data_o;
}

void fpga_edge(struct fpga *fpga, enum fpga_clock clock, struct pins *pins)
{
	if (clock == CLOCK_CORE)
		core_edge(*fpga->top, pins);
	else if (clock == CLOCK_SDRAM)
		sdram_edge(*fpga->top, &pins->sdram);
	else
		fifo_edge(*fpga->top, &pins->fifo);
}
