on("message", function(list)
  post_message { count = #list }
end)
