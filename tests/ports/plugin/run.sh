LIB=./libSurvey.so
opt -enable-new-pm=0 -load $LIB -analyze -deepest in.ll
opt -enable-new-pm=0 -load $LIB -analyze -size in.ll 2>&1 | grep -v sized
opt -enable-new-pm=0 -load $LIB -polite -survey-loud -stamp -disable-output in.ll
opt -enable-new-pm=0 -load $LIB -size -size-user -call-cycles -disable-output in.ll
opt -enable-new-pm=0 -load $LIB -O0 -disable-output in.ll
opt -enable-new-pm=0 -load $LIB -O2 -disable-output in.ll
