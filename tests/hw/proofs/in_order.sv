// SPDX-License-Identifier: MIT
// What a queue of DEPTH words must do: take a word whenever it has room, offer each within LATENCY
// clocks of reaching the front, and lose, repeat or reorder none.
`default_nettype none

module in_order #(
    parameter int WIDTH   = 2,
    parameter int DEPTH   = 2,
    parameter int LATENCY = 1   // 1 or 2
) (
    input  wire                    clk_i,
    input  wire                    rst_i,
    input  wire                    in_valid_i,
    input  wire                    in_ready_i,
    input  wire  [      WIDTH-1:0] in_data_i,
    input  wire                    out_valid_i,
    input  wire                    out_ready_i,
    input  wire  [      WIDTH-1:0] out_data_i,
    output logic [            3:0] count_o,
    output logic [WIDTH*DEPTH-1:0] words_o       // the oldest is lowest
);
  wire push = in_valid_i && in_ready_i;
  wire pop = out_valid_i && out_ready_i;
  logic just_pushed;

  always_ff @(posedge clk_i) begin
    if (pop) words_o <= words_o >> WIDTH;
    for (int i = 0; i < DEPTH; i++)
      if (push && i == count_o - pop) words_o[WIDTH*i+:WIDTH] <= in_data_i;
    count_o <= rst_i ? '0 : count_o + push - pop;
    just_pushed <= !rst_i && push;
  end

  always_comb
    if ($initstate) assume (rst_i);
    else begin
      assert (count_o <= DEPTH && count_o >= just_pushed);
      assert (in_ready_i == (count_o < DEPTH));
      assert (out_valid_i == (count_o > (LATENCY == 2 && just_pushed)));
      if (out_valid_i) assert (out_data_i == words_o[WIDTH-1:0]);
      cover (count_o == DEPTH);
    end

  steady #(WIDTH) offer (clk_i, rst_i, out_valid_i, out_ready_i, out_data_i);
endmodule
