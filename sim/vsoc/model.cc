// SPDX-License-Identifier: MIT
/* The glue between struct vsoc_pins and Verilator's C++. */
#include <cstring>
#include <memory>

#include "Vrta_soc.h"
#include "pins.h"

struct vsoc_model {
	VerilatedContext context;
	std::unique_ptr<Vrta_soc> soc;
};

struct vsoc_model *vsoc_model_create(int seed)
{
	auto *model = new vsoc_model;

	model->context.threads(1);
	model->context.randReset(2);
	model->context.randSeed(seed);
	model->soc = std::make_unique<Vrta_soc>(&model->context);
	return model;
}

void vsoc_model_destroy(struct vsoc_model *model)
{
	delete model;
}

static void drive_inputs(Vrta_soc &soc, const vsoc_pins &pins)
{
	const vsoc_register_pins &registers = pins.registers;
	const vsoc_memory_pins &memory = pins.memory;

	soc.rst_i = pins.reset;
	soc.s_axi_awvalid_i = registers.aw.valid;
	soc.s_axi_awaddr_i = registers.address;
	soc.s_axi_wvalid_i = registers.w.valid;
	soc.s_axi_wdata_i = registers.w_data;
	soc.s_axi_wstrb_i = registers.w_strobe;
	soc.s_axi_bready_i = true;
	soc.s_axi_arvalid_i = registers.ar.valid;
	soc.s_axi_araddr_i = registers.address;
	soc.s_axi_rready_i = true;

	soc.m_axi_arready_i = memory.ar.ready;
	soc.m_axi_rvalid_i = memory.r.valid;
	soc.m_axi_rid_i = memory.r_id;
	memcpy(static_cast<void *>(&soc.m_axi_rdata_i), memory.r_beat.data,
	       sizeof(soc.m_axi_rdata_i));
	soc.m_axi_rresp_i = memory.r_beat.resp;
	soc.m_axi_rlast_i = memory.r_beat.last;
	soc.m_axi_awready_i = memory.aw.ready;
	soc.m_axi_wready_i = memory.w.ready;
	soc.m_axi_bvalid_i = memory.b.valid;
	soc.m_axi_bid_i = memory.b_id;
	soc.m_axi_bresp_i = memory.b_resp;
}

static void sample_outputs(const Vrta_soc &soc, vsoc_pins &pins)
{
	vsoc_register_pins &registers = pins.registers;
	vsoc_memory_pins &memory = pins.memory;

	pins.irq = soc.irq_o;
	registers.aw.ready = soc.s_axi_awready_o;
	registers.w.ready = soc.s_axi_wready_o;
	registers.b_valid = soc.s_axi_bvalid_o;
	registers.ar.ready = soc.s_axi_arready_o;
	registers.r_valid = soc.s_axi_rvalid_o;
	registers.r_data = soc.s_axi_rdata_o;

	memory.ar.valid = soc.m_axi_arvalid_o;
	memory.ar_burst = { soc.m_axi_araddr_o, soc.m_axi_arid_o, soc.m_axi_arlen_o,
			    soc.m_axi_arsize_o, soc.m_axi_arburst_o };
	memory.r.ready = soc.m_axi_rready_o;
	memory.aw.valid = soc.m_axi_awvalid_o;
	memory.aw_burst = { soc.m_axi_awaddr_o, soc.m_axi_awid_o, soc.m_axi_awlen_o,
			    soc.m_axi_awsize_o, soc.m_axi_awburst_o };
	memory.w.valid = soc.m_axi_wvalid_o;
	memcpy(memory.w_beat.data, &soc.m_axi_wdata_o, sizeof(soc.m_axi_wdata_o));
	memory.w_beat.strobe = soc.m_axi_wstrb_o;
	memory.w_beat.last = soc.m_axi_wlast_o;
	memory.b.ready = soc.m_axi_bready_o;
}

void vsoc_model_clock(struct vsoc_model *model, struct vsoc_pins *pins)
{
	Vrta_soc &soc = *model->soc;

	drive_inputs(soc, *pins);
	soc.clk_i = false;
	soc.eval();
	sample_outputs(soc, *pins);
	soc.clk_i = true;
	soc.eval();
}
