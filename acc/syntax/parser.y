// The grammar of the language. docs/language.md says what it means.

%require "3.6"
%language "c++"
%expect 0
%locations
%define api.namespace {larmor::acc}
%define api.parser.class {Parser}
%define api.location.type {Span}
%define api.value.type variant
%define api.value.automove
%define api.token.constructor
%define parse.error custom
%define parse.lac full

%param {Lexer& lexer}
%parse-param {Builder& build} {const Expression*& result}

%code requires {
#include "acc/syntax/builder.hpp"

namespace larmor::acc {
class Lexer;
}
}

%code {
#include "acc/syntax/families.hpp"
#include "acc/syntax/lexer.hpp"

namespace larmor::acc {
namespace {
using D = Declaration::Kind;
using E = Expression::Kind;

Parser::symbol_type yylex(Lexer& lexer) { return lexer.next(); }
}
}
}

%token FILE_START EXPRESSION_START
%token <std::string> NAME "a name" STRING "text in double quotes"
%token <double> NUMBER "a number"
%token IMPORT "'import'" FIELD "'field'" CONST "'const'" PARAM "'param'" LET "'let'" FN "'fn'"
%token AUX "'aux'" DDT "'ddt'" NEXT "'next'" DIAGNOSTIC "'diagnostic'" TIMESTEP "'timestep'"
%token REQUIRE "'require'" WARN "'warn'" FORCED "'forced'" IF "'if'" ELSE "'else'"
%token SPECTRUM "'spectrum'" AVERAGE "'average'" SLICE "'slice'" PLANAR_RMS "'planar_rms'"
%token BOUNDARY "'boundary'" FIX "'fix'" SCHEME "'scheme'" ON_FACES "'on faces'"
%token KICK "'kick'" NEEDS "'needs'" FOR "'for'" PARTICLES "'particles'"
%token REPORT "'report'" RETURN "'return'" VEC3 "'vec3'" IN "'in'" WITH_SPEED "'with speed'"
%token SEMICOLON "';'" COMMA "','" COLON "':'" DOTS "'..'" ASSIGN "'='" ADD "'+='" SUBTRACT "'-='"
%token OPEN "'('" CLOSE "')'" OPEN_BRACKET "'['" CLOSE_BRACKET "']'"
%token OPEN_BRACE "'{'" CLOSE_BRACE "'}'" DOT "'.'" QUESTION "'?'" NOT "'!'"
%token PLUS "'+'" MINUS "'-'" POWER "'^'" AND "'&&'" OR "'||'"
%token <Infix> PRODUCT COMPARISON

%type <Name> name declared
%type <std::optional<Name>> member
%type <bool> vector constness faces
%type <Update> update
%type <Declaration::Kind> output
%type <std::vector<Name>> names arguments
%type <std::vector<LocalLet>> locals
%type <std::vector<GhostRule>> rules
%type <Expression*> expression operand
%type <std::vector<const Expression*>> expressions operands

%right QUESTION COLON
%left OR
%left AND
%left COMPARISON
%left PLUS MINUS
%left PRODUCT
%precedence NOT
%right POWER
%precedence DOT OPEN_BRACKET

%%

input
    : FILE_START declarations
    | EXPRESSION_START expression { result = $2; }
    ;

declarations
    : %empty
    | declarations statement SEMICOLON
    | declarations SEMICOLON
    | declarations conditional
    | declarations FN name OPEN arguments CLOSE OPEN_BRACE locals RETURN expression SEMICOLON CLOSE_BRACE {
        Declaration& function = build.declare(D::function, $name, $expression);
        function.arguments = $arguments;
        function.locals = $locals;
    }
    | declarations BOUNDARY name OPEN_BRACE rules CLOSE_BRACE {
        build.declare(D::boundary_set, $name).rules = $rules;
    }
    | declarations BOUNDARY name OPEN arguments CLOSE OPEN_BRACE rules CLOSE_BRACE {
        Declaration& set = build.declare(D::boundary_set, $name);
        set.arguments = $arguments;
        set.rules = $rules;
    }
    ;

statement
    : IMPORT name { build.declare(D::import_name, $name); }
    | IMPORT STRING { build.declare(D::import_path, {$STRING, build.at(@STRING)}); }
    | FIELD vector names faces {
        const bool is_vector = $vector, on_faces = $faces;
        if (on_faces && !is_vector) {
            throw SourceError(build.at(@faces), "only a vector can lie on faces: field vec3 NAME on faces");
        }
        for (const Name& field : std::vector<Name>($names)) {
            const bool of_particles = field.owner().has_value();
            if (on_faces && of_particles) throw SourceError(build.at(@faces), "particles have no faces");
            Declaration& declaration = build.declare(of_particles ? D::particle_field : D::field, field);
            declaration.is_vector = is_vector;
            declaration.on_faces = on_faces;
        }
    }
    | constness declared[name] ASSIGN expression {
        Declaration& param = build.declare(D::param, $name, $expression);
        param.is_const = $constness;
        param.text = build.text(@expression);
    }
    | LET declared[name] ASSIGN expression { build.declare(D::let, $name, $expression); }
    | FN name OPEN arguments CLOSE ASSIGN expression {
        build.declare(D::function, $name, $expression).arguments = $arguments;
    }
    | AUX vector declared[name] ASSIGN expression {
        build.declare(D::aux, $name, $expression).is_vector = $vector;
    }
    | DDT declared[name] member update expression {
        Declaration& rule = build.declare(D::ddt, $name, $expression);
        rule.member = $member;
        rule.update = $update;
    }
    | KICK declared[name] member ADD expression {
        Declaration& rule = build.declare(D::kick, $name, $expression);
        rule.member = $member;
        rule.update = Update::add;
    }
    | PARTICLES declared[name] {
        const Name species = $name;
        for (const std::string part : {"", ".position", ".id", ".count"})
            build.declare(D::particles, {species.text + part, species.at}).is_vector = part == ".position";
    }
    | NEEDS names {
        for (const Name& name : std::vector<Name>($names)) build.declare(D::needs, name);
    }
    | NEXT declared[name] member ASSIGN expression {
        build.declare(D::next, $name, $expression).member = $member;
    }
    | FIX declared[name] member ASSIGN expression {
        build.declare(D::fix, $name, $expression).member = $member;
    }
    | SCHEME name { build.declare(D::scheme, $name); }
    | BOUNDARY name OPEN arguments CLOSE ASSIGN expression {
        build.declare(D::boundary, $name, $expression).arguments = $arguments;
    }
    | BOUNDARY declared[name] member ASSIGN expression {
        build.declare(D::boundary_default, $name, $expression).member = $member;
    }
    | DIAGNOSTIC declared[name] ASSIGN expression { build.declare(D::diagnostic, $name, $expression); }
    | REPORT declared[name] ASSIGN expression { build.declare(D::report, $name, $expression); }
    | SPECTRUM declared[name] ASSIGN expression {
        build.declare(D::spectrum, $name, $expression).text = build.text(@expression);
    }
    | SPECTRUM declared[name] ASSIGN expression[left] COMMA expression[right] {
        Declaration& spectrum = build.declare(D::spectrum, $name, $left);
        spectrum.partner = $right;
        spectrum.text = build.text({@left.begin, @right.end});
    }
    | output declared[name] ASSIGN expression {
        build.declare($output, $name, $expression).text = build.text(@expression);
    }
    | output names {
        const D kind = $output;
        for (const Name& name : std::vector<Name>($names)) {
            Expression* value = build.make(E::name, @names, {}, name);
            value->at = name.at;
            build.declare(kind, name, value).text = name.text;
        }
    }
    | TIMESTEP ASSIGN expression {
        build.declare(D::timestep, {"timestep", build.at(@1)}, $expression);
    }
    | REQUIRE expression COMMA STRING {
        build.declare(D::require, {"require", build.at(@1)}, $expression).text = $STRING;
    }
    | WARN expression COMMA STRING {
        build.declare(D::warn, {"warn", build.at(@1)}, $expression).text = $STRING;
    }
    | FORCED declared[name] WITH_SPEED expression { build.declare(D::forced, $name, $expression); }
    ;

conditional: if block otherwise { build.leave_branch(); };
if: IF expression { build.enter_if($expression, @expression); };
else: ELSE { build.enter_else(); };
otherwise: %empty | else block | else conditional;
block: OPEN_BRACE declarations CLOSE_BRACE;

vector: %empty { $$ = false; } | VEC3 { $$ = true; };
faces: %empty { $$ = false; } | ON_FACES { $$ = true; };
constness: PARAM { $$ = false; } | CONST PARAM { $$ = true; };
member: %empty {} | DOT name { $$ = $name; };

output
    : AVERAGE { $$ = D::average; }
    | SLICE { $$ = D::slice; }
    | PLANAR_RMS { $$ = D::planar_rms; }
    ;

update
    : ASSIGN { $$ = Update::set; }
    | ADD { $$ = Update::add; }
    | SUBTRACT { $$ = Update::subtract; }
    ;

name: NAME { $$ = {$1, build.at(@1)}; };

declared
    : name { $$ = $1; }
    | declared OPEN_BRACKET expression CLOSE_BRACKET { $$ = member_name($1, *$3); }
    ;

names
    : declared { $$.push_back($1); }
    | names COMMA declared { $$ = $1; $$.push_back($3); }
    ;

arguments: %empty {} | names { $$ = $1; };

locals
    : %empty {}
    | locals LET name ASSIGN expression SEMICOLON { $$ = $1; $$.push_back({$name, $expression}); }
    ;

rules
    : %empty {}
    | rules declared[name] member ASSIGN expression SEMICOLON {
        $$ = $1;
        $$.push_back({$name, $member, $expression});
    }
    ;

expressions
    : expression { $$.push_back($1); }
    | expressions COMMA expression { $$ = $1; $$.push_back($3); }
    ;

operands
    : operand { $$.push_back($1); }
    | operands COMMA operand { $$ = $1; $$.push_back($3); }
    ;

operand
    : expression { $$ = $1; }
    | STRING { $$ = build.make(E::text, @$, {}, {$1, build.at(@1)}); }
    ;

expression
    : NUMBER { $$ = build.make(E::number, @$); $$->number = $1; }
    | name { $$ = build.make(E::name, @$, {}, $1); }
    | name OPEN CLOSE { $$ = build.make(E::call, @$, {}, $1); }
    | name OPEN operands CLOSE { $$ = build.make(E::call, @$, $3, $1); }
    | name OPEN NAME IN expression DOTS expression COMMA expression CLOSE {
        $$ = build.make(E::range, @$, {$5, $7, $9}, $1);
        $$->counter = $3;
    }
    | OPEN expression CLOSE { $$ = $2; }
    | expression DOT name { $$ = build.make(E::member, @$, {$1}, $3); }
    | expression OPEN_BRACKET expressions CLOSE_BRACKET {
        std::vector<const Expression*> operands = $3;
        operands.insert(operands.begin(), $1);
        $$ = build.make(E::shift, @$, operands);
    }
    | PLUS expression %prec NOT { $$ = $2; }
    | MINUS expression %prec NOT { $$ = build.make(E::negation, @$, {$2}); }
    | NOT expression { $$ = build.make(E::logical_not, @$, {$2}); }
    | expression POWER expression { $$ = build.join($1, Infix::power, @2, $3); }
    | expression PRODUCT expression { $$ = build.join($1, $2, @2, $3); }
    | expression PLUS expression { $$ = build.join($1, Infix::plus, @2, $3); }
    | expression MINUS expression { $$ = build.join($1, Infix::minus, @2, $3); }
    | expression COMPARISON expression { $$ = build.join($1, $2, @2, $3); }
    | expression AND expression { $$ = build.join($1, Infix::both, @2, $3); }
    | expression OR expression { $$ = build.join($1, Infix::either, @2, $3); }
    | expression QUESTION expression COLON expression { $$ = build.make(E::choice, @$, {$1, $3, $5}); }
    ;
