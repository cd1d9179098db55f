# Adds each number that it is sent, and answers with the sum.
use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:7001", Listen => 8, ReuseAddr => 1);
my $sum = 0;
while (my $client = $server->accept) {
    my $number = <$client> // next;
    print $client $sum += $number;
}
