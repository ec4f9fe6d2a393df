The domino cell on all 16 inputs
* Each 4 ns cycle precharges for 2 ns, while the inputs count up, and evaluates for 2 ns.
.include generic_models.sp
.include xax_domino.sp

vsupply vdd 0 1.8
vclk clk 0 pulse(0 1.8 2n 50p 50p 1.9n 4n)
vc   c   0 pulse(0 1.8 4.3n 50p 50p 3.95n 8n)
vb2  b2  0 pulse(0 1.8 8.3n 50p 50p 7.95n 16n)
vb1  b1  0 pulse(0 1.8 16.3n 50p 50p 15.95n 32n)
va   a   0 pulse(0 1.8 32.3n 50p 50p 31.95n 64n)
xcell a b1 b2 c clk out vdd 0 xax_domino
cload out 0 10f

* For each cycle, prints the inputs, then out: precharged, at its highest, and at the end.
.control
tran 10p 64n
let start = 0
repeat 16
  let precharged = start + 1.9n
  let settled = start + 3.9n
  foreach input a b1 b2 c
    meas tran in_$input find v($input) at=$&settled
  end
  meas tran idle find v(out) at=$&precharged
  meas tran peak max v(out) from=$&precharged to=$&settled
  meas tran final find v(out) at=$&settled
  echo cycle $&in_a $&in_b1 $&in_b2 $&in_c $&idle $&peak $&final
  let start = start + 4n
end
quit
.endc
.end
