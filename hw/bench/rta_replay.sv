// SPDX-License-Identifier: MIT
// Plays a capture (docs/capture.md) on rta_core and checks every answer, in any simulator:
//
//   iverilog -g2012 -s rta_replay -c rtaccel.f rta_replay.sv && vvp -n a.out +capture=FILE
//
// It ends with PASS, or with $fatal. No output of the core depends combinationally on an input, so
// the streams are read and driven at the falling edge, where no simulator can race.
`default_nettype none

module rta_replay #(
    parameter int ADDR_BITS = 24,      // of the memory, which must hold what the capture touches
    parameter int PATIENCE  = 100_000  // clocks without a sign of life
);
  logic clk_i = 1'b0, rst_i = 1'b1, s_axis_tvalid_i = 1'b0;
  logic m_axi_arready_i, m_axi_rvalid_i, m_axi_rlast_i, m_axi_awready_i, m_axi_bvalid_i;
  logic [127:0] s_axis_tdata_i;
  logic [255:0] m_axi_rdata_i;
  wire [ADDR_BITS:0] memory_size_i = 2 ** ADDR_BITS;
  wire [1:0] m_axi_rresp_i = '0, m_axi_bresp_i = '0;
  wire m_axis_tready_i = 1'b1, m_axi_wready_i = !m_axi_awready_i;

  wire s_axis_tready_o, m_axis_tvalid_o, m_axis_tlast_o, busy_o, stepping_o, faulted_o;
  wire m_axi_arvalid_o, m_axi_rready_o, m_axi_awvalid_o, m_axi_wvalid_o, m_axi_wlast_o;
  wire m_axi_bready_o;
  wire [127:0] m_axis_tdata_o;
  wire [ADDR_BITS-1:0] m_axi_araddr_o, m_axi_awaddr_o;
  wire [7:0] m_axi_arlen_o, m_axi_awlen_o;
  wire [2:0] m_axi_arsize_o, m_axi_awsize_o;
  wire [1:0] m_axi_arburst_o, m_axi_awburst_o;
  wire [255:0] m_axi_wdata_o;
  wire [31:0] m_axi_wstrb_o;

  rta_core #(.ADDR_BITS(ADDR_BITS)) core (.*);

  always #5 clk_i = !clk_i;

  // The memory, in granules of 16 bytes. It serves one burst at a time in each direction.

  logic [127:0] memory[2**(ADDR_BITS-4)];
  int read_at, write_at, reads_left;

  assign m_axi_arready_i = reads_left == 0;

  always @(posedge clk_i) begin
    if (!m_axi_rvalid_i || m_axi_rready_o) begin
      m_axi_rvalid_i <= reads_left != 0;
      m_axi_rlast_i  <= reads_left == 1;
      m_axi_rdata_i  <= {memory[read_at+1], memory[read_at]};
      if (reads_left != 0) {read_at, reads_left} <= {read_at + 32'd2, reads_left - 32'd1};
    end
    if (m_axi_arvalid_o && m_axi_arready_i)
      {read_at, reads_left} <= {32'(m_axi_araddr_o) >> 4, 32'(m_axi_arlen_o) + 32'd1};

    if (m_axi_awvalid_o && m_axi_awready_i)
      {m_axi_awready_i, write_at} <= {1'b0, 32'(m_axi_awaddr_o) >> 4};
    if (m_axi_wvalid_o && m_axi_wready_i) begin
      if (m_axi_wstrb_o[0]) memory[write_at] = m_axi_wdata_o[127:0];
      if (m_axi_wstrb_o[16]) memory[write_at+1] = m_axi_wdata_o[255:128];
      {m_axi_awready_i, write_at} <= {m_axi_wlast_o, write_at + 32'd2};
    end
    m_axi_bvalid_i <= m_axi_wvalid_o && m_axi_wready_i && m_axi_wlast_o;
    if (rst_i) {m_axi_awready_i, m_axi_rvalid_i, m_axi_bvalid_i, reads_left} <= {3'b100, 32'd0};
  end

  // The file. Places in it are counted in granules too.

  localparam logic [31:0] UNANSWERED = '1;

  int file, place, last_place, commands = 0;

  function automatic logic [127:0] granule(input int at);
    logic [127:0] bytes;

    if ($fseek(file, 16 * at, 0) != 0) $fatal(1, "the capture is cut short");
    if ($fread(bytes, file) != 16) $fatal(1, "the capture is cut short");
    for (int i = 0; i < 16; i++) granule[8*i+:8] = bytes[120-8*i+:8];
  endfunction

  // zlib's CRC-32, carried on over the lowest bits of the data
  function automatic logic [31:0] crc32(input logic [31:0] crc, input logic [255:0] data,
                                        input int bits);
    logic [31:0] state;

    state = ~crc;
    for (int i = 0; i < bits; i++) state = state >> 1 ^ (state[0] != data[i] ? 32'hedb88320 : '0);
    crc32 = ~state;
  endfunction

  task automatic open_capture;
    string path;
    logic [255:0] header;
    logic [31:0] crc;

    if (!$value$plusargs("capture=%s", path)) $fatal(1, "name a file with +capture=FILE");
    file = $fopen(path, "rb");
    if (file == 0) $fatal(1, "cannot open %s", path);
    header = {granule(1), granule(0)};
    if (header[63:0] != "\nTPACATR") $fatal(1, "%s is not a capture", path);
    if (header[255:224] != crc32(0, header, 224)) $fatal(1, "the capture's header is damaged");
    if (header[111:64] != {rta_abi_pkg::TREE_VERSION, rta_abi_pkg::ABI_VERSION, 16'd1})
      $fatal(1, "the capture is from another release");
    if (header[191:128] > 64'h7fff_ff00) $fatal(1, "the capture is too large for $fseek");
    last_place = 1 + header[159:128] / 16;
    crc = 0;
    for (int at = 2; at <= last_place; at++) crc = crc32(crc, 256'(granule(at)), 128);
    if (crc != header[223:192]) $fatal(1, "the capture is damaged: its checksum is wrong");
    if (header[112] && $fgetc(file) != -1) $fatal(1, "the capture is damaged: bytes follow its end");
    place = 2;
  endtask

  // One record

  rta_abi_pkg::cmd_trace_t command;
  logic [31:0] outcome, fault;
  int packet_size, result_place, result_size;
  logic is_trace, is_cost;

  task automatic read_record;
    logic [639:0] packet;
    logic [127:0] answer;

    packet = 640'(granule(place));
    packet_size = packet[63:32] / 16;
    for (int i = 1; i < 5 && i < packet_size; i++) packet[128*i+:128] = granule(place + i);
    command = packet;
    is_trace = command.header.opcode == rta_abi_pkg::OP_TRACE;
    is_cost = is_trace && command.hit_format == rta_abi_pkg::HITS_COST;
    answer = 128'(UNANSWERED);
    if (place + packet_size <= last_place) answer = granule(place + packet_size);
    outcome = answer[31:0];
    result_place = place + packet_size + 1;
    result_size = answer[95:64] / 16;
  endtask

  // Costs differ between devices.
  task automatic check(input int index, input logic [127:0] got);
    logic [127:0] wanted;

    if (outcome == 0 && !is_cost) begin
      wanted = granule(result_place + index);
      if (got !== wanted)
        $fatal(1, "command %0d: at byte %0d of its result is %h, but %h in the capture", commands,
               16 * index, got, wanted);
    end
  endtask

  task automatic exchange(output int received);
    logic [255:0] completion;
    int sent, halves, data_left, silence;

    {received, sent, halves, data_left, silence} = '0;
    do begin
      @(negedge clk_i);
      s_axis_tvalid_i = sent < packet_size;
      if (s_axis_tvalid_i) s_axis_tdata_i = granule(place + sent);
      if (s_axis_tvalid_i && s_axis_tready_o) {sent, silence} = {sent + 32'd1, 32'd0};
      silence = m_axis_tvalid_o || stepping_o || m_axi_wvalid_o ? 0 : silence + 1;
      if (silence > PATIENCE) $fatal(1, "command %0d: the core hangs", commands);
      if (m_axis_tvalid_o && data_left != 0) begin
        check(received, m_axis_tdata_o);
        {received, data_left} = {received + 32'd1, data_left - 32'd1};
      end else if (m_axis_tvalid_o) begin
        completion = {m_axis_tdata_o, completion[255:128]};
        halves++;
        if (halves % 2 == 0) data_left = completion[159:128] / 16;
      end
    end while (!(m_axis_tvalid_o && m_axis_tlast_o));
    fault = completion[63:32];
  endtask

  task automatic reset;
    {s_axis_tvalid_i, rst_i} = 2'b01;
    repeat (2) @(negedge clk_i);
    rst_i = 1'b0;
  endtask

  task automatic play_record;
    int received, hits;

    commands++;
    read_record();
    exchange(received);
    if (fault !== outcome && fault === 32'(rta_abi_pkg::FAULT_ADDRESS))
      $fatal(1, "command %0d leaves memory; raise ADDR_BITS", commands);
    if (fault !== outcome && outcome != UNANSWERED)
      $fatal(1, "command %0d: fault is %0d, but %0d in the capture", commands, fault, outcome);
    if (is_trace && command.hits != 0) begin
      hits = 32'(command.hits >> 4);
      for (received = 0; received < result_size; received++) begin
        check(received, memory[hits+received]);
        memory[hits+received] = granule(result_place + received);
      end
    end
    if (outcome == 0 && received != result_size)
      $fatal(1, "command %0d returned %0d bytes of %0d", commands, 16 * received, 16 * result_size);
    if (fault != 0) reset();
    place = result_place + result_size;
  endtask

  initial begin
    open_capture();
    reset();
    while (place <= last_place) play_record();
    $display("PASS: %0d commands agree with the capture, after %0d clocks", commands, $time / 10);
    $finish;
  end
endmodule
