// SPDX-License-Identifier: MIT
// Delay line: valid_o and data_o are valid_i and data_i of CLOCKS clocks ago.
//
// data_o means nothing without valid_o. Short lines are registers that move only
// under their valid bit; longer ones are a ring in LUT RAM with an output register.
`default_nettype none

module rta_delay #(
    parameter int WIDTH  = 32,
    parameter int CLOCKS = 1,          // at least 1
    parameter bit RING   = CLOCKS > 4  // needs CLOCKS of 3 or more
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              valid_i,
    input  wire  [WIDTH-1:0] data_i,
    output logic             valid_o,
    output logic [WIDTH-1:0] data_o
);
  logic [CLOCKS:1] valid_q;
  logic [CLOCKS:0] valid;  // bit i is valid_i of i clocks ago

  assign valid   = {valid_q, valid_i};
  assign valid_o = valid[CLOCKS];

  always_ff @(posedge clk_i) valid_q <= rst_i ? '0 : valid[CLOCKS-1:0];

  if (RING) begin : g_ring
    localparam int BITS = $clog2(CLOCKS - 1);

    (* ram_style = "distributed" *)
    logic [WIDTH-1:0] ring[2**BITS];
    logic [BITS-1:0] wr_addr, rd_addr;

    always_ff @(posedge clk_i) begin
      if (valid[CLOCKS-1]) data_o <= ring[rd_addr];
      if (valid[0]) ring[wr_addr] <= data_i;
      wr_addr <= rst_i ? BITS'(CLOCKS - 1) : wr_addr + 1'b1;
      rd_addr <= rst_i ? '0 : rd_addr + 1'b1;
    end
  end else begin : g_registers
    for (genvar i = 0; i < CLOCKS; i++) begin : g_stage
      logic [WIDTH-1:0] data;

      if (i == 0) begin : g_first
        always_ff @(posedge clk_i) if (valid[0]) data <= data_i;
      end else begin : g_later
        always_ff @(posedge clk_i) if (valid[i]) data <= g_stage[i-1].data;
      end
    end

    assign data_o = g_stage[CLOCKS-1].data;
  end
endmodule
