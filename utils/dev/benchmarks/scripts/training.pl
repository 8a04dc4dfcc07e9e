# Usage: perl training.pl RUNS. It indexes made-up mail, and simulates a bank's accounts.
my $seed = 1;
sub pick { $seed = ($seed * 16807) % 2147483647; return $seed % $_[0] }

my @words = map { join '', map { chr(97 + pick(26)) } 0 .. 2 + pick(6) } 1 .. 1500;

sub message {
    my $body = join ' ', map { $words[pick(1 + pick(scalar @words))] } 1 .. 25;
    return sprintf "From: %s\@%s.org\nDate: 2020-%02d-%02d\nSubject: %s\n\n%s.\n",
        $words[pick(40)], $words[pick(5)], 1 + pick(12), 1 + pick(28),
        ucfirst $words[pick(300)], $body;
}

sub index_mail {
    my (%postings, %by_month);
    for my $number (1 .. 2500) {
        my ($head, $body) = split /\n\n/, message(), 2;
        my %fields = $head =~ /^(\w+):\s*(.*)$/mg;
        next unless $fields{From} =~ /^([^@]+)@(\w+)\.org$/;
        $by_month{substr $fields{Date}, 0, 7}{$1}++;
        $body =~ tr/.//d;
        $body =~ s/(?:ing|ed|s)\b//g;
        push @{ $postings{ lc $_ } }, $number for split ' ', $body;
    }
    my @common = sort { @{ $postings{$b} } <=> @{ $postings{$a} } or $a cmp $b }
        keys %postings;
    return join ',', @common[0 .. 2], scalar keys %by_month;
}

package Account;

sub new { my ($class, %fields) = @_; return bless { history => [], %fields }, $class }

sub add {
    my ($self, $amount) = @_;
    die "overdrawn\n" if $self->{balance} + $amount < 0;
    $self->{balance} += $amount;
    unshift @{ $self->{history} }, $amount;
    pop @{ $self->{history} } if @{ $self->{history} } > 8;
    return $self;
}

package main;

sub simulate {
    my @accounts = map { Account->new(balance => 500, rate => 1 + $_ / 1e5) } 1 .. 200;
    my ($refused, $total) = (0, 0);
    for (my $i = 0; $i < 40000; $i++) {
        my ($from, $to, $amount) = (pick(200), pick(200), pick(150));
        eval { $accounts[$from]->add(-$amount); $accounts[$to]->add($amount); 1 }
            or $refused++;
    }
    $total += $_->{balance} * $_->{rate} for grep { $_->{balance} > 0 } @accounts;
    return "$refused " . int $total;
}

print index_mail(), ' ', simulate(), "\n" for 1 .. $ARGV[0];
