// SPDX-License-Identifier: MIT
// Reorder buffer: takes hit records by number, in any order, and gives them out in order.
//
// Numbers count records modulo 2 * DEPTH. Their top bit is stored with the record, to tell it
// from the slot's previous one, so every number must be written exactly once. write_ready_o
// answers for the number of one clock ago. A record leaves every other clock at best. A reset
// takes DEPTH clocks.
`default_nettype none

module rta_reorder #(
    parameter  int DEPTH = 512,  // a power of two
    localparam int BITS  = $clog2(DEPTH)
) (
    input wire clk_i,
    input wire rst_i,

    input  wire           write_valid_i,
    output logic          write_ready_o,
    input  wire  [BITS:0] write_number_i,
    input  wire  [ 255:0] write_record_i,

    output logic         out_valid_o,
    input  wire          out_ready_i,
    output logic [255:0] out_record_o
);
  logic [BITS:0] swept, head, wanted, ahead;
  logic clean, write, leave, look, looked, lap;

  assign clean = swept[BITS];
  assign write = write_valid_i && write_ready_o;
  assign leave = out_valid_o && out_ready_i;
  assign wanted = out_valid_o ? head + 1'b1 : head;
  assign look = clean && (leave || !(out_valid_o || looked));
  assign ahead = write_number_i - head;

  rta_ram #(
      .WIDTH(257),
      .DEPTH(DEPTH)
  ) records (
      .clk_i,
      .wr_en_i  (write || !clean),
      .wr_addr_i(clean ? write_number_i[BITS-1:0] : swept[BITS-1:0]),
      .wr_data_i({write_number_i[BITS] || !clean, write_record_i}),
      .rd_en_i  (look),
      .rd_addr_i(wanted[BITS-1:0]),
      .rd_data_o({lap, out_record_o})
  );

  always_ff @(posedge clk_i) begin
    if (!clean) swept <= swept + 1'b1;
    write_ready_o <= clean && !ahead[BITS] && !write;
    looked <= look && !(write && write_number_i[BITS-1:0] == wanted[BITS-1:0]);
    if (looked) out_valid_o <= lap == head[BITS];
    if (leave) {out_valid_o, head} <= {1'b0, wanted};
    if (rst_i) {swept, head, write_ready_o, looked, out_valid_o} <= '0;
  end

  wire unused = &ahead[BITS-1:0];
endmodule
