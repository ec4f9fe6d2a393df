// Multiplies ROWS pairs back to back. The file in +vectors= has a, b and their product, in hex.
`timescale 1ns / 1ps
module testbench;
  parameter integer M = 233;
  parameter integer TOGGLE = 0;
  parameter integer ROWS = 1;

  reg clk = 0;
  reg load, a, b;
  wire [M:1] c;

`ifdef NETLIST
  rnb_multiplier multiplier (.clk(clk), .load(load), .a(a), .b(b), .c(c));
`else
  rnb_multiplier #(.M(M), .TOGGLE(TOGGLE)) multiplier (.clk(clk), .load(load), .a(a), .b(b), .c(c));
`endif

  task clock(input next_load, input next_a, input next_b);
    begin
      {load, a, b} = {next_load, next_a, next_b};
      #5 clk = 1;
      #5 clk = 0;
    end
  endtask

  reg [M:1] vectors[0:3*ROWS-1];
  reg [8*512:1] path;
  integer row, i;

  initial begin
    if (!$value$plusargs("vectors=%s", path)) $fatal(1, "give +vectors=FILE");
    $readmemh(path, vectors);
    for (row = 0; row < ROWS; row = row + 1) begin
      // The input that is not in use gets noise, which must have no effect.
      for (i = 1; i <= M; i = i + 1) clock(1, $random, vectors[3*row+1][i]);
      for (i = M; i >= 1; i = i - 1) clock(1, $random, vectors[3*row+1][i]);
      clock(1, $random, 0);
      for (i = 1; i <= M; i = i + 1) clock(0, vectors[3*row][i], $random);
      repeat (3) begin
        clock(0, 0, $random);
        if ((c == vectors[3*row+2]) !== 1'b1)
          $fatal(1, "row %0d: got %h, expected %h", row + 1, c, vectors[3*row+2]);
      end
    end
    $display("%0d products right", ROWS);
    $finish(0);
  end
endmodule
