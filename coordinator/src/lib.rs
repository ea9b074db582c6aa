//! Cake Arena's coordinator: runs grids of games on threads or RabbitMQ workers, and reports on them.
