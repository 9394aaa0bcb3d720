// SPDX-License-Identifier: MIT
// Takes a world ray into an instance's space (docs/arithmetic.md):
// d' = inverse * d, and o' = inverse * offset, where offset = (o - T) + start * d.
//
// A job starts with valid_i, a whole number of rounds after the last, and start_i stays for that
// round. T follows in clock 1. In clock TRANSFORM_INVERSE_AT the unit asks for the inverse, which
// follows a clock later. From TRANSFORM_CLOCKS on, valid_o is high for a round, while word_o shows
// the three words of d' and then those of o'.
//
//   clock   4, 6, 8     o - T
//           5, 7, 9     start * d
//           9, 11, 13   their sum, on the same adder
//           16-21       one row times one vector a clock
`default_nettype none

module rta_instance_transform #(
    parameter int CONTEXT_BITS = 6
) (
    input  wire                     clk_i,
    input  wire                     rst_i,
    // The words of every world ray.
    input  wire                     ray_valid_i,
    input  wire  [CONTEXT_BITS-1:0] ray_context_i,
    input  wire  [             2:0] ray_index_i,        // {of o, axis}
    input  wire  [            31:0] ray_word_i,

    input  wire                     valid_i,
    input  wire  [CONTEXT_BITS-1:0] context_i,
    input  wire  [            31:0] start_i,
    input  wire  [            95:0] translation_i,
    output logic                    inverse_read_o,
    output logic [CONTEXT_BITS-1:0] inverse_context_o,
    input  wire  [           287:0] inverse_i,          // by row

    output logic                    valid_o,
    output logic [CONTEXT_BITS-1:0] context_o,
    output logic [            31:0] word_o
);
  localparam int END = rta_geometry_pkg::TRANSFORM_CLOCKS;
  localparam int INVERSE_AT = rta_geometry_pkg::TRANSFORM_INVERSE_AT;

  // Bit n is high in clock n of a job.
  logic [END+4:1] at;
  always_ff @(posedge clk_i) begin
    at <= rst_i ? '0 : {at[END+3:1], valid_i};
    valid_o <= !rst_i && |at[END+4:END-1];
  end

  logic [CONTEXT_BITS-1:0] context2;
  rta_relay #(.WIDTH(CONTEXT_BITS), .CLOCKS(2)) to_ray (
      .clk_i, .at_i({at[1], valid_i}), .data_i(context_i), .data_o(context2)
  );
  rta_relay #(.WIDTH(CONTEXT_BITS), .CLOCKS(INVERSE_AT - 6)) to_inverse (
      .clk_i, .at_i(at[INVERSE_AT-1:6]), .data_i(context2), .data_o(inverse_context_o)
  );
  rta_relay #(.WIDTH(CONTEXT_BITS), .CLOCKS(END - INVERSE_AT - 3)) to_end (
      .clk_i, .at_i(at[END-1:INVERSE_AT+3]), .data_i(inverse_context_o), .data_o(context_o)
  );
  assign inverse_read_o = at[INVERSE_AT];

  // The words are read as o, d, o, d, o, d.
  logic [31:0] word_read;
  rta_ram #(.WIDTH(32), .DEPTH(8 << CONTEXT_BITS)) rays (
      .clk_i, .wr_en_i(ray_valid_i), .wr_data_i(ray_word_i),
      .wr_addr_i({ray_context_i, ray_index_i}),
      .rd_en_i(|at[7:2]), .rd_addr_i({context2, at[2] || at[4] || at[6], |at[7:6], |at[5:4]}),
      .rd_data_o(word_read)
  );

  logic [95:0] translation;
  logic [31:0] word, shift, start, advance, sum;
  logic subtracting;
  always_ff @(posedge clk_i) begin
    if (at[1]) translation <= translation_i;
    if (at[4]) start <= start_i;
    if (|at[8:3]) begin
      word  <= word_read;
      shift <= rta_fp_pkg::negate(rta_geometry_pkg::along(translation, {at[7], at[5], at[3]}));
    end
    subtracting <= at[3] || at[5] || at[7];
  end

  /* verilator lint_off PINCONNECTEMPTY */
  rta_fp_mul advancing (
      .clk_i, .rst_i, .valid_i(at[5] || at[7] || at[9]), .a_i(start), .b_i(word),
      .valid_o(), .product_o(advance)
  );
  rta_fp_add offsetting (
      .clk_i, .rst_i, .valid_i(subtracting || at[9] || at[11] || at[13]),
      .a_i(subtracting ? word : sum), .b_i(subtracting ? shift : advance), .valid_o(), .sum_o(sum)
  );

  // Gather d and the offset, and hold each against the three rows.
  logic [287:0] inverse;
  logic [95:0] direction, vector, row, terms;
  logic [63:0] direction_so_far, offset_so_far;
  always_ff @(posedge clk_i) begin
    if (at[5] || at[7]) direction_so_far <= {word, direction_so_far[63:32]};
    if (at[9]) direction <= {word, direction_so_far};
    if (at[14] || at[16]) offset_so_far <= {sum, offset_so_far[63:32]};
    if (at[15] || at[18]) vector <= at[15] ? direction : {sum, offset_so_far};
    if (at[INVERSE_AT+1]) inverse <= inverse_i;
    if (|at[20:15])
      row <= at[15] || at[18] ? inverse[95:0] :
          at[16] || at[19] ? inverse[191:96] : inverse[287:192];
  end

  for (genvar column = 0; column < 3; column++) begin : g_column
    rta_fp_mul term (
        .clk_i, .rst_i, .valid_i(|at[21:16]), .a_i(row[32*column+:32]), .b_i(vector[32*column+:32]),
        .valid_o(), .product_o(terms[32*column+:32])
    );
  end

  logic [31:0] first_two, third;
  rta_fp_add left_sum (
      .clk_i, .rst_i, .valid_i(|at[24:19]), .a_i(terms[31:0]), .b_i(terms[63:32]),
      .valid_o(), .sum_o(first_two)
  );
  rta_delay #(.WIDTH(32), .CLOCKS(rta_fp_pkg::ADD_CLOCKS)) third_term (
      .clk_i, .rst_i, .valid_i(|at[24:19]), .data_i(terms[95:64]), .valid_o(), .data_o(third)
  );
  rta_fp_add right_sum (
      .clk_i, .rst_i, .valid_i(|at[29:24]), .a_i(first_two), .b_i(third), .valid_o(), .sum_o(word_o)
  );
  /* verilator lint_on PINCONNECTEMPTY */
endmodule
