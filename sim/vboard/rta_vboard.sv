// SPDX-License-Identifier: MIT
// The circuit board around rta_ulx3s: its pins as one-way ports, for the chips' models in C.
`default_nettype none

module rta_vboard (
    output logic [31:0] core_hz_o,
    output logic [31:0] sdram_hz_o,
    input  wire         core_clk_i,
    input  wire         sdram_clk_i,
    input  wire         ft_clk_i,
    input  wire         locked_i,
    output logic [ 7:0] leds_o,
    input  wire         uart_rxd_i,
    output logic        uart_txd_o,
    input  wire         ft_rxf_n_i,
    input  wire         ft_txe_n_i,
    output logic        ft_oe_n_o,
    output logic        ft_rd_n_o,
    output logic        ft_wr_n_o,
    output logic        ft_siwu_n_o,
    input  wire  [ 7:0] ft_data_i,
    output logic [ 7:0] ft_data_o,
    output logic        ft_driven_o,
    output logic        sdram_clk_o,
    output logic        sdram_cke_o,
    output logic        sdram_cs_n_o,
    output logic        sdram_ras_n_o,
    output logic        sdram_cas_n_o,
    output logic        sdram_we_n_o,
    output logic [ 1:0] sdram_ba_o,
    output logic [12:0] sdram_a_o,
    output logic [ 1:0] sdram_dqm_o,
    input  wire  [15:0] sdram_dq_i,
    output logic [15:0] sdram_dq_o,
    output logic        sdram_driven_o
);
  wire [ 7:0] ft_data_io;
  wire [15:0] sdram_dq_io;

  rta_ulx3s fpga (
      .oscillator_i   (1'b0),
      .reset_button_i (1'b0),
      .esp32_pullups_i('1),
      .*
  );

  assign core_hz_o = rta_ulx3s_pkg::CORE_HZ;
  assign sdram_hz_o = rta_ulx3s_pkg::SDRAM_HZ;

  // A two-state simulation cannot see who drives a wire, so the models are told.
  assign ft_driven_o = !(&fpga.host.data_pins.floating);
  assign ft_data_io = ft_driven_o ? 'z : ft_data_i;
  assign ft_data_o = ft_data_io;
  assign sdram_driven_o = !(&fpga.memory.data_pins.floating);
  assign sdram_dq_io = sdram_driven_o ? 'z : sdram_dq_i;
  assign sdram_dq_o = sdram_dq_io;
endmodule
