# Usage: perl timing.pl RUNS. It parses and evaluates formulas, finds shortest paths and
# compares strings.
my $state = 7;
sub draw { $state = ($state * 48271) % 2147483647; $state % shift }

sub formula {
    my $depth = shift;
    return draw(3) ? 1 + draw(99) : (qw(x y z))[draw(3)] if $depth == 0;
    '(' . formula($depth - 1) . ' ' . (qw(+ - *))[draw(3)] . ' ' . formula($depth - 1) . ')';
}

sub parse {
    my $tokens = shift;
    my $token = shift @$tokens;
    return $token =~ /^\d/ ? sub { $token } : sub { $_[0]{$token} } if $token ne '(';
    my ($left, $sign, $right) = (parse($tokens), shift @$tokens, parse($tokens));
    shift @$tokens;
    return sub { $left->(@_) + $right->(@_) } if $sign eq '+';
    return sub { $left->(@_) - $right->(@_) } if $sign eq '-';
    return sub { $left->(@_) * $right->(@_) % 1009 };
}

sub formulas {
    my $sum = 0;
    for (1 .. 200) {
        my $compiled = parse([formula(5) =~ /\d+|\S/g]);
        $sum += $compiled->({ x => $_, y => 2 * $_, z => 5 }) for 1 .. 6;
    }
    $sum;
}

sub paths {
    my ($side, %wall, %distance) = (130);
    $wall{ draw($side) . ':' . draw($side) } = 1 for 1 .. 3000;
    my @queue = ([65, 65, 0]);
    while (my $next = shift @queue) {
        my ($x, $y, $steps) = @$next;
        next if $x < 0 || $y < 0 || $x >= $side || $y >= $side;
        next if $steps && $wall{"$x:$y"} || exists $distance{"$x:$y"};
        $distance{"$x:$y"} = $steps;
        push @queue, map { [$x + $_->[0], $y + $_->[1], $steps + 1] }
            [1, 0], [-1, 0], [0, 1], [0, -1];
    }
    (sort { $b <=> $a } values %distance)[0];
}

sub edit_distance {
    my ($from, $to) = @_;
    my @row = 0 .. length $to;
    for my $i (1 .. length $from) {
        my @next = $i;
        for my $j (1 .. length $to) {
            my $best = $row[$j - 1] + (substr($from, $i - 1, 1) ne substr($to, $j - 1, 1));
            $best = $row[$j] + 1 if $row[$j] < $best;
            $next[$j] = $next[-1] < $best ? $next[-1] + 1 : $best;
        }
        @row = @next;
    }
    $row[-1];
}

print join(' ', formulas(), paths(), edit_distance(formula(6), formula(6))), "\n"
    for 1 .. $ARGV[0];
