// SPDX-License-Identifier: MIT
/* The glue between struct rta_sim_pins and Verilator's C++. */
#include "model.h"

#include <cerrno>
#include <cstring>
#include <memory>

#include <verilated_vcd_c.h>

#include "Vrta_core.h"

struct rta_sim_model {
	VerilatedContext context;
	std::unique_ptr<Vrta_core> core;
	std::unique_ptr<VerilatedVcdC> wave;
	bool wave_paused = false;
};

struct rta_sim_model *rta_sim_model_create(int seed)
try {
	auto model = std::make_unique<rta_sim_model>();

	model->context.threads(1);
	model->context.randReset(2);
	model->context.randSeed(seed);
	model->context.traceEverOn(true);
	model->core = std::make_unique<Vrta_core>(&model->context);
	return model.release();
} catch (const std::bad_alloc &) {
	return nullptr;
}

#if VM_COVERAGE
#include <unistd.h>
#include <verilated_cov.cpp>

/* Each device leaves a file of its own in the directory that RTACCEL_SIM_COVERAGE names. */
static void write_coverage(VerilatedContext &context)
{
	std::string path = std::string(getenv("RTACCEL_SIM_COVERAGE")) + "/XXXXXX";

	close(mkstemp(path.data()));
	context.coveragep()->write(path.c_str());
}
#endif

void rta_sim_model_destroy(struct rta_sim_model *model)
{
	/* Verilator finds the context through the thread, which may not be the creator's. */
	Verilated::threadContextp(&model->context);
	model->core->final();
#if VM_COVERAGE
	write_coverage(model->context);
#endif
	delete model;
}

int rta_sim_model_record(struct rta_sim_model *model, const char *path)
try {
	model->wave = std::make_unique<VerilatedVcdC>();
	model->core->trace(model->wave.get(), 99);
	model->wave->open(path);
	return model->wave->isOpen() ? 0 : -errno;
} catch (const std::bad_alloc &) {
	return -ENOMEM;
}

void rta_sim_model_pause_record(struct rta_sim_model *model, bool paused)
{
	model->wave_paused = paused;
}

static void drive_inputs(Vrta_core &core, const rta_sim_pins &pins)
{
	core.rst_i = pins.reset;
	core.memory_size_i = pins.memory_size;
	core.s_axis_tvalid_i = pins.command.valid;
	memcpy(core.s_axis_tdata_i.data(), pins.command_granule.data, RTA_GRANULE);
	core.m_axis_tready_i = pins.completion.ready;
	core.m_axi_arready_i = pins.ar.ready;
	core.m_axi_rvalid_i = pins.r.valid;
	memcpy(core.m_axi_rdata_i.data(), pins.r_beat.data, RTA_SIM_BEAT);
	core.m_axi_rresp_i = pins.r_beat.resp;
	core.m_axi_rlast_i = pins.r_beat.last;
	core.m_axi_awready_i = pins.aw.ready;
	core.m_axi_wready_i = pins.w.ready;
	core.m_axi_bvalid_i = pins.b.valid;
	core.m_axi_bresp_i = pins.b_resp;
}

static void sample_outputs(const Vrta_core &core, rta_sim_pins &pins)
{
	pins.busy = core.busy_o;
	pins.stepping = core.stepping_o;
	pins.command.ready = core.s_axis_tready_o;
	pins.completion.valid = core.m_axis_tvalid_o;
	memcpy(pins.completion_granule.data, core.m_axis_tdata_o.data(), RTA_GRANULE);
	pins.completion_granule.last = core.m_axis_tlast_o;
	pins.ar.valid = core.m_axi_arvalid_o;
	pins.ar_burst = { core.m_axi_araddr_o, core.m_axi_arlen_o, core.m_axi_arsize_o,
			  core.m_axi_arburst_o };
	pins.r.ready = core.m_axi_rready_o;
	pins.aw.valid = core.m_axi_awvalid_o;
	pins.aw_burst = { core.m_axi_awaddr_o, core.m_axi_awlen_o, core.m_axi_awsize_o,
			  core.m_axi_awburst_o };
	pins.w.valid = core.m_axi_wvalid_o;
	memcpy(pins.w_beat.data, core.m_axi_wdata_o.data(), RTA_SIM_BEAT);
	pins.w_beat.strobe = core.m_axi_wstrb_o;
	pins.w_beat.last = core.m_axi_wlast_o;
	pins.b.ready = core.m_axi_bready_o;
}

static void half_clock(rta_sim_model &model, bool level)
{
	model.core->clk_i = level;
	model.core->eval();
	if (model.wave && !model.wave_paused)
		model.wave->dump(model.context.time());
	model.context.timeInc(5);
}

void rta_sim_model_clock(struct rta_sim_model *model, struct rta_sim_pins *pins)
{
	drive_inputs(*model->core, *pins);
	half_clock(*model, false);
	sample_outputs(*model->core, *pins);
	half_clock(*model, true);
}
