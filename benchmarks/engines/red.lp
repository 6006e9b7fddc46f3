pair(A,B) :- produces(A,T,F), produces(B,T,F), A != B.
lacks(A,B) :- pair(A,B), produces(A,T,F), not produces(B,T,F).
lacks(A,B) :- pair(A,B), requires(A,T,F), not requires(B,T,F).
answer(A,B) :- pair(A,B), not lacks(A,B), not lacks(B,A).
