// SPDX-License-Identifier: MIT
// Takes a t' found inside an instance to the world ray (docs/arithmetic.md):
// t = min(max(start + t', box_span.in), box_span.out).
//
// Takes a t' in any clock. t_o and the context's box span show WORLD_T_CLOCKS later.
`default_nettype none

module rta_world_t #(
    parameter int CONTEXT_BITS = 6
) (
    input  wire                     clk_i,
    input  wire                     rst_i,
    // Written whenever a ray hits the world box of an instance.
    input  wire                     box_span_valid_i,
    input  wire  [CONTEXT_BITS-1:0] box_span_context_i,
    input  rta_geometry_pkg::box_span_t box_span_i,
    input  wire  [31:0]             start_i,

    input  wire                     valid_i,
    input  wire  [CONTEXT_BITS-1:0] context_i,
    input  wire  [31:0]             t_i,
    output logic [31:0]             t_o,
    output rta_geometry_pkg::box_span_t box_span_o
);
  localparam int CONTEXTS = 1 << CONTEXT_BITS;

  // Bit n is high n clocks after valid_i.
  logic [7:1] at;
  always_ff @(posedge clk_i) at <= {at[6:1], valid_i};

  logic [CONTEXT_BITS-1:0] context5;
  logic [31:0] start_read, start, t1, t2, sum;
  rta_geometry_pkg::box_span_t box_span_read, box_span;

  rta_ram #(.WIDTH(32), .DEPTH(CONTEXTS)) starts (
      .clk_i, .wr_en_i(box_span_valid_i), .wr_addr_i(box_span_context_i), .wr_data_i(start_i),
      .rd_en_i(valid_i), .rd_addr_i(context_i), .rd_data_o(start_read)
  );
  rta_ram #(.WIDTH(65), .DEPTH(CONTEXTS)) box_spans (
      .clk_i, .wr_en_i(box_span_valid_i), .wr_addr_i(box_span_context_i), .wr_data_i(box_span_i),
      .rd_en_i(at[5]), .rd_addr_i(context5), .rd_data_o(box_span_read)
  );

  /* verilator lint_off PINCONNECTEMPTY */
  rta_delay #(.WIDTH(CONTEXT_BITS), .CLOCKS(5), .RING(0)) contexts (
      .clk_i, .rst_i, .valid_i, .data_i(context_i), .valid_o(), .data_o(context5)
  );
  rta_fp_add advancing (
      .clk_i, .rst_i, .valid_i(at[2]), .a_i(start), .b_i(t2), .valid_o(), .sum_o(sum)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  always_ff @(posedge clk_i) begin
    if (valid_i) t1 <= t_i;
    if (at[1]) {start, t2} <= {start_read, t1};
    if (at[6]) box_span <= box_span_read;
    if (at[7]) begin
      // box_span.in is never above box_span.out, so both comparisons can be made at once.
      t_o <= rta_fp_pkg::precedes(sum, box_span.in) ?
          box_span.in : rta_fp_pkg::minimum(sum, box_span.out);
      box_span_o <= box_span;
    end
  end
endmodule
