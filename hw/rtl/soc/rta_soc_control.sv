// SPDX-License-Identifier: MIT
// Starts the shell, aborts it, and keeps its fault.
//
//   stopped -- START --> running -- ABORT --> draining -- the bus is quiet --> stopped
//
// The core and the rings are held in reset while stopped, and reach the bus only while running
// without a fault of the shell's. Such a fault replaces one of the core's, whose completion it may
// have lost, and stays until ABORT.
`default_nettype none

module rta_soc_control (
    input wire clk_i,
    input wire rst_i,

    input wire start_i,  // only while stopped
    input wire abort_i,
    input wire quiet_i,

    input wire [ 8:0] shell_fault_i,  // 0 for none, and likewise the core's
    input wire [63:0] shell_fault_address_i,
    input wire [ 7:0] core_fault_i,
    input wire [63:0] core_fault_address_i,

    output logic        stopped_o,
    output logic        running_o,
    output logic        isolate_o,
    output logic [ 8:0] fault_o,
    output logic [63:0] fault_address_o
);
  logic shell_faulted;

  assign shell_faulted = fault_o[8];
  assign isolate_o = !running_o || shell_faulted;

  always_ff @(posedge clk_i) begin
    if (!running_o && quiet_i) stopped_o <= 1'b1;
    if (start_i && !shell_faulted && shell_fault_i == '0) {stopped_o, running_o} <= 2'b01;

    if (!shell_faulted && shell_fault_i != '0)
      {fault_o, fault_address_o} <= {shell_fault_i, shell_fault_address_i};
    else if (!isolate_o && core_fault_i != '0)
      {fault_o, fault_address_o} <= {1'b0, core_fault_i, core_fault_address_i};

    if (abort_i || rst_i) {running_o, fault_o, fault_address_o} <= '0;
    if (rst_i) stopped_o <= 1'b1;
  end

`ifndef SYNTHESIS
  rta_assert reset_only_with_a_quiet_bus (clk_i, rst_i, !stopped_o || (quiet_i && !running_o));
`endif
endmodule
