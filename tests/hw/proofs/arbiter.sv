// SPDX-License-Identifier: MIT
// rta_arbiter grants one port that asks, keeps to it until it is taken, and serves a port that
// keeps asking before it serves any other twice.
`default_nettype none

module arbiter #(
    parameter int PORTS = 3
) (
    input wire clk_i, rst_i, taken_i,
    input wire [PORTS-1:0] request_i
);
  wire [PORTS-1:0] grant_o;
  wire [$clog2(PORTS)-1:0] index_o;
  (* hierconn *) wire [PORTS-1:0] \dut.ahead ;

  rta_arbiter #(.PORTS(PORTS)) dut (.*);

  (* anyconst *) logic [$clog2(PORTS)-1:0] port;
  logic [PORTS-1:0] untaken;
  logic [3:0] passed_over;  // grants that others took while the port asked

  always_ff @(posedge clk_i) begin
    untaken <= rst_i || taken_i ? '0 : grant_o;
    if (rst_i || !request_i[port] || (taken_i && grant_o[port])) passed_over <= '0;
    else passed_over <= passed_over + taken_i;
  end

  logic [3:0] before_port;  // how many ports stand before it in the line

  always_comb begin
    before_port = '0;
    for (int i = 0; i < PORTS; i++)
      before_port = before_port + (\dut.ahead [i] == \dut.ahead [port] ? i < port : \dut.ahead [i]);

    assume (port < PORTS);
    if ($initstate) assume (rst_i);
    else begin
      assert (grant_o == (request_i != '0) << index_o && (grant_o & ~request_i) == '0);
      if ((request_i & untaken) != '0) assert (grant_o == untaken);
      assert (5'(passed_over) + before_port < PORTS);
      assert (PORTS'(\dut.ahead << 1 & ~\dut.ahead ) == '0);
      cover (passed_over == PORTS - 1);
    end
  end
endmodule
